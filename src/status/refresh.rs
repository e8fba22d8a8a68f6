//! What tmux's own hooks run, when they find something out of date.

use anyhow::{Context, Result};

use crate::pane::{Pane, Sender, watcher};
use crate::state::{Badge, Event};
use crate::system;
use crate::tmux::{PaneId, Server, plugin};

pub fn load() -> Result<u8> {
    let server = Server::current();
    plugin::load(&server, &system::status_binary()?)?;
    let _ = watcher::revive(&server, server.pid()?);
    Ok(0)
}

pub fn run(looked_at: &[PaneId]) -> Result<u8> {
    let (server, server_pid) = Server::surrounding().context("refresh is for tmux to run")?;
    for id in plugin::looked_at(&server, looked_at)? {
        let pane = Pane { server: server.clone(), server_pid, id };
        let seen = pane.update(Sender::Script, |record, now| {
            if record.badge == Some(Badge::Done) {
                record.session.apply(Event::Seen, now);
            }
        });
        seen.unwrap_or_else(|error| pane.note_error(&error));
    }
    plugin::refresh(&server)?;
    Ok(0)
}
