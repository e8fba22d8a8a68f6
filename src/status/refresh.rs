//! What tmux's own hooks run, when they find something out of date.

use std::io::{self, Write};

use anyhow::{Context, Result};

use crate::badge::{Pane, Registry};
use crate::system;
use crate::tmux::{PaneId, Server, plugin};

pub fn load(server: &Server) -> Result<u8> {
    plugin::load(server, &system::status_binary()?, None)?;
    let _ = Registry::new(server, server.pid()?).ensure_watcher();
    Ok(0)
}

pub fn run(looked_at: &[PaneId]) -> Result<u8> {
    let (server, server_pid) = Server::surrounding().context("refresh is for tmux to run")?;
    for id in plugin::looked_at(&server, looked_at)? {
        let pane = Pane { server: server.clone(), server_pid, id };
        pane.take_look().unwrap_or_else(|error| pane.note_error(&error));
    }
    // A visit is by far the most common reason to be here, and a whole refresh takes some thirty requests.
    let registry = Registry::new(&server, server_pid);
    if looked_at.is_empty() || !registry.is_watched() || plugin::is_refresh_due(&server)? {
        plugin::refresh(&server)?;
        registry.ensure_watcher()?;
    }
    Ok(0)
}

/// Puts the badge into a tab that a theme's script prints.
pub fn filter_tab() -> Result<u8> {
    for line in io::stdin().lines() {
        writeln!(io::stdout(), "{}", plugin::splice_into_output(&line?))?;
    }
    Ok(0)
}
