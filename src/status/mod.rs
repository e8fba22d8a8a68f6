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
    let wants_help = arguments.iter().any(|argument| argument == "--help" || argument == "-h");
    // The commands that hooks and tmux run skip the parser: it is slow, and would reject another version's arguments.
    match arguments.get(1).and_then(|command| command.to_str()) {
        Some("hook") if !wants_help => hook::run(),
        Some("event") if !wants_help => hook::run_event(&operands(&arguments)),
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
    watcher::run(registry.clone(), notify::send).inspect_err(|error| registry.note_error(error))?;
    Ok(0)
}
