//! The commands and their arguments.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use super::target::Target;
use super::{explain, hide, hook, job, jump, list, menu, refresh, setup, toggle, verb, wait};
use crate::badge::Pane;
use crate::manual;
use crate::tmux::Server;

/// A badge on each tmux window that shows which Claude Code session needs you
#[derive(Parser)]
#[command(name = "claude-status", version)]
struct Cli {
    /// The tmux server with this socket name, as in tmux -L
    #[arg(short = 'L', value_name = "NAME", global = true, display_order = 100)]
    socket_name: Option<String>,
    /// The tmux server with this socket, as in tmux -S
    #[arg(short = 'S', value_name = "PATH", global = true, display_order = 100)]
    socket: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List every session, with its state
    #[command(alias = "ls")]
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Go to the session that most needs you; again for the next one
    Next {
        #[command(flatten)]
        client_option: jump::ClientOption,
        #[arg(long, hide = true)]
        to: Option<String>,
    },
    /// Go back to where you were before `next`
    Back(jump::ClientOption),
    /// Pick a session from a menu
    Menu {
        #[command(flatten)]
        client_option: jump::ClientOption,
        #[arg(long, hide = true, default_value_t = 0)]
        skip: usize,
        #[arg(long, hide = true, default_value = "go")]
        purpose: menu::Purpose,
    },
    /// Clear a badge until its session has something new
    Dismiss {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        client_option: jump::ClientOption,
    },
    /// Hide a badge for a while
    Snooze {
        #[command(flatten)]
        target: Target,
        /// Such as 90s, 20m or 1h30m
        #[arg(value_parser = hide::parse_duration)]
        duration: Duration,
        #[command(flatten)]
        client_option: jump::ClientOption,
    },
    /// Switch @claude_badge_clear_on_visit, as @claude_badge_toggle_key does
    #[command(hide = true)]
    Toggle(jump::ClientOption),
    /// Put back the done badge of a pane that you want to return to
    Unread(Target),
    /// Print this pane's state
    State(Target),
    /// Say why this pane has its badge
    Explain(Target),
    /// Wait until a pane has one of some states
    Wait {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        options: wait::Options,
    },
    /// Run a command, showing running and then done or error
    Run {
        /// The command and its arguments
        #[arg(required = true, trailing_var_arg = true)]
        command: Vec<OsString>,
    },
    #[command(flatten)]
    Verb(verb::Verb),
    /// Take a Claude Code hook's payload on stdin
    Hook,
    /// Take another agent's event on stdin, such as {"agent":"mine","pid":4242,"event":"done"}
    Event {
        /// For the hooks that setup writes: the agent whose own payload this is, and the hook's name
        #[arg(hide = true)]
        source: Vec<String>,
    },
    /// Publish the formats, hooks and keys to tmux, as claude-status.tmux does
    Load,
    #[command(flatten)]
    Setup(setup::Command),
    #[command(flatten)]
    Manual(manual::Command),
}

pub fn run(arguments: Vec<OsString>) -> Result<u8> {
    let Cli { socket_name, socket, command } = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            error.print()?;
            // Never clap's 2, with which a hook blocks the user's prompt.
            return Ok(error.use_stderr().into());
        }
    };
    let named = socket.map(Server::at).or_else(|| socket_name.as_deref().map(Server::named));
    let server = named.unwrap_or_else(Server::current);
    let pane = |target: Target| Pane::find_or_current(&server, target.target.as_deref());
    match command {
        Command::List { json } => list::run(&server, json),
        Command::Next { client_option, to } => jump::next(&server, &client_option, to.as_deref()),
        Command::Back(client_option) => jump::back(&server, &client_option),
        Command::Menu { client_option, skip, purpose } => menu::run(&server, &client_option, purpose, skip),
        Command::Dismiss { target, client_option } => {
            client_option.act(&server, |_| hide::hide(&server, &target, None))
        }
        Command::Snooze { target, duration, client_option } => {
            client_option.act(&server, |_| hide::hide(&server, &target, Some(duration)))
        }
        Command::Unread(target) => hide::unread(&pane(target)?),
        Command::Toggle(client_option) => toggle::run(&server, &client_option),
        Command::State(Target { target: None }) if Pane::current().is_none() => Ok(0),
        Command::State(target) => {
            pane(target)?.badge()?.map_or(Ok(()), |badge| writeln!(io::stdout(), "{badge}"))?;
            Ok(0)
        }
        Command::Explain(target) => explain::run(&pane(target)?),
        Command::Wait { options, .. } if options.any => wait::for_any(&server, &options),
        Command::Wait { target, options } => wait::for_pane(&pane(target)?, &options),
        Command::Run { command } => job::run(&command[0], &command[1..]),
        Command::Verb(verb) => verb::run(&verb, &server),
        Command::Hook => hook::run(),
        Command::Event { source } => hook::run_event(&source),
        Command::Load => refresh::load(&server),
        Command::Setup(command) => command.run(server),
        Command::Manual(command) => command.run(Cli::command()),
    }
}
