//! What tmux's own hooks run, when they find something out of date.

use std::io::{self, Write};

use anyhow::{Context, Result};

use crate::badge::{Pane, Sender, watcher};
use crate::state::{Badge, Event};
use crate::system;
use crate::tmux::{PaneId, Server, plugin, states};

pub fn load(server: &Server) -> Result<u8> {
    plugin::load(server, &system::status_binary()?, None)?;
    let _ = watcher::revive(server, server.pid()?);
    Ok(0)
}

pub fn run(looked_at: &[PaneId]) -> Result<u8> {
    let (server, server_pid) = Server::surrounding().context("refresh is for tmux to run")?;
    for id in plugin::looked_at(&server, looked_at)? {
        let pane = Pane { server: server.clone(), server_pid, id };
        take_look(&pane).unwrap_or_else(|error| pane.note_error(&error));
    }
    plugin::refresh(&server)?;
    watcher::revive(&server, server_pid)?;
    Ok(0)
}

fn take_look(pane: &Pane) -> Result<()> {
    // What was marked unread has to outlast leaving it.
    if pane.record().is_some_and(|record| record.session.is_reminder())
        && !pane.server.clients()?.iter().any(|client| client.visible_panes.contains(&pane.id))
    {
        return pane.server.run(&states::count_viewers(pane.id)).map(drop);
    }
    pane.update(Sender::Script, |record, now| {
        if record.badge == Some(Badge::Done) {
            record.session.apply(Event::Seen, now);
        }
    })
}

/// Puts the badge into a tab that a theme's script prints.
pub fn filter_tab() -> Result<u8> {
    for line in io::stdin().lines() {
        writeln!(io::stdout(), "{}", plugin::splice_into_output(&line?))?;
    }
    Ok(0)
}
