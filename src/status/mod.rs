//! `claude-status`: a file a command.

mod cli;
mod explain;
mod far_side;
mod hide;
mod hook;
mod job;
mod jump;
mod list;
mod menu;
mod notify;
mod notify_check;
mod refresh;
mod setup;
mod target;
mod toggle;
mod verb;
mod wait;
mod wanted;

use std::ffi::OsString;
use std::str::FromStr;

use anyhow::{Context, Result};

use crate::agent::claude::plugin_files;
use crate::badge::{Registry, watcher};
use crate::tmux::Server;

pub fn run(arguments: Vec<OsString>) -> Result<u8> {
    // What programs run neither pays for the argument parser, nor fails on what another version passes it.
    match arguments.get(1).and_then(|command| command.to_str()) {
        Some("hook") if !arguments.iter().any(|argument| argument == "--help") => hook::run(),
        Some("event") if !arguments.iter().any(|argument| argument == "--help" || argument == "-h") => {
            hook::run_event(&operands(&arguments))
        }
        Some(plugin_files::COPY_COMMAND) => match plugin_files::hand_over_if_outdated(&arguments) {
            Ok(()) => hook::run(),
            Err(_) => Ok(0),
        },
        Some("watch") => watch(arguments.get(2).is_some_and(|flag| flag == "--terminal")),
        Some("refresh") => refresh::run(&operands(&arguments)),
        Some("tab") => refresh::filter_tab(),
        _ => cli::run(arguments),
    }
}

fn operands<T: FromStr>(arguments: &[OsString]) -> Vec<T> {
    arguments[2..].iter().filter_map(|argument| argument.to_str()?.parse().ok()).collect()
}

fn watch(is_terminal: bool) -> Result<u8> {
    let (server, server_pid) = Server::surrounding().context("watch is for hooks to start")?;
    let registry = if is_terminal {
        Registry::of_terminal(&server, server_pid)
    } else {
        Registry::new(&server, server_pid)
    };
    let note_error = |error: &anyhow::Error| registry.note_error(error);
    watcher::run(registry.clone(), &|due| notify::send(due).inspect_err(note_error).unwrap_or(false))
        .inspect_err(note_error)?;
    Ok(0)
}
