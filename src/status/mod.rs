//! `claude-status`: a file a command.

mod cli;
mod explain;
mod hook;
mod job;
mod jump;
mod list;
mod menu;
mod notify;
mod refresh;
mod setup;
mod verb;
mod wait;

use std::ffi::OsString;
use std::str::FromStr;

use anyhow::{Context, Result};

use crate::agent::claude::plugin_files;
use crate::badge::{Pane, watcher};

pub fn run(arguments: Vec<OsString>) -> Result<u8> {
    // What programs run neither pays for the argument parser, nor fails on what another version passes it.
    match arguments.get(1).and_then(|command| command.to_str()) {
        Some("hook") if !arguments.iter().any(|argument| argument == "--help") => hook::run(),
        Some(plugin_files::COPY_COMMAND) => match plugin_files::hand_over_if_outdated(&arguments) {
            Ok(()) => hook::run(),
            Err(_) => Ok(0),
        },
        Some("watch") => watch(&operands(&arguments)),
        Some("refresh") => refresh::run(&operands(&arguments)),
        Some("tab") => refresh::filter_tab(),
        _ => cli::run(arguments),
    }
}

fn operands<T: FromStr>(arguments: &[OsString]) -> Vec<T> {
    arguments[2..].iter().filter_map(|argument| argument.to_str()?.parse().ok()).collect()
}

fn watch(pids: &[u32]) -> Result<u8> {
    let pane = Pane::current().filter(|_| !pids.is_empty()).context("watch is for hooks to start")?;
    let notify = |record: &_| notify::send(&pane, record).unwrap_or_else(|error| pane.note_error(&error));
    watcher::run(&pane, pids, notify).inspect_err(|error| pane.note_error(error))?;
    Ok(0)
}
