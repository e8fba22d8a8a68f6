//! The commands and their arguments.

use std::ffi::OsString;
use std::io::{self, Write};

use anyhow::{Context, Result};
use clap::Parser;

use super::{hook, refresh, setup, verb};
use crate::pane::{Pane, watcher};
use crate::tmux::{PaneId, plugin};

/// A badge on each tmux window that shows which Claude Code session needs you
#[derive(Parser)]
#[command(name = "claude-status", version)]
enum Command {
    /// Print this pane's state
    State,
    #[command(flatten)]
    Verb(verb::Verb),
    #[command(flatten)]
    Setup(setup::Command),
    /// Take a Claude Code hook's payload on stdin
    Hook,
    /// Publish the formats, hooks and keys to the tmux server, as claude-status.tmux does
    Load,
    #[command(hide = true)]
    Refresh { looked_at: Vec<PaneId> },
    #[command(hide = true)]
    Tab,
    #[command(hide = true)]
    Watch { pids: Vec<u32> },
}

pub fn run(arguments: Vec<OsString>) -> Result<u8> {
    let command = match Command::try_parse_from(arguments) {
        Ok(command) => command,
        Err(error) => {
            error.print()?;
            // Never clap's 2, with which a hook blocks the user's prompt.
            return Ok(error.use_stderr().into());
        }
    };
    match command {
        Command::State => {
            if let Some(badge) = Pane::current().map(|pane| pane.badge()).transpose()?.flatten() {
                writeln!(io::stdout(), "{badge}")?;
            }
        }
        Command::Verb(verb) => return verb::run(verb),
        Command::Load => return refresh::load(),
        Command::Refresh { looked_at } => return refresh::run(&looked_at),
        Command::Tab => {
            for line in io::stdin().lines() {
                writeln!(io::stdout(), "{}", plugin::splice_into_output(&line?))?;
            }
        }
        Command::Setup(command) => return command.run(),
        Command::Hook => drop(hook::run()),
        Command::Watch { pids } => {
            watcher::run(&Pane::current().context("this is not a tmux pane")?, &pids, |_| {})?
        }
    }
    Ok(0)
}
