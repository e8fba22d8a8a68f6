//! A pane's badge: its record, who may change it, and the watcher that keeps it right.

mod bell;
mod detail;
mod job;
mod list;
mod owner;
mod record;
mod store;
mod update;
pub mod watcher;

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
pub use detail::Detail;
pub use job::Job;
pub use list::{Entry, SPARES, list};
pub use owner::{Owner, Role, Sender};
pub use record::Record;
pub use store::{folder, last_error};

use crate::state::Badge;
use crate::tmux::{PaneId, Server, format, states};

#[derive(Clone, Debug)]
pub struct Pane {
    pub server: Server,
    /// Tells the server from an earlier one on the same socket.
    pub server_pid: u32,
    pub id: PaneId,
}

impl Pane {
    /// The pane that this process was started in. It is never guessed.
    pub fn current() -> Option<Self> {
        let (server, server_pid) = Server::surrounding()?;
        Some(Self { server, server_pid, id: env::var("TMUX_PANE").ok()?.parse().ok()? })
    }

    /// The pane that a tmux target names.
    pub fn find(server: &Server, target: &str) -> Result<Self> {
        let (server_pid, id) = server.find_pane(target)?;
        Ok(Self { server: server.clone(), server_pid, id })
    }

    /// The target if there is one, else the pane that this process was started in.
    pub fn find_or_current(server: &Server, target: Option<&str>) -> Result<Self> {
        match target {
            Some(target) => Self::find(server, target),
            None => {
                let here = Self::current().filter(|pane| pane.server.socket() == server.socket());
                here.context("name a pane with -t, or run this inside one")
            }
        }
    }

    /// What tmux shows for this pane.
    pub fn badge(&self) -> Result<Option<Badge>> {
        Ok(self.server.expand(&self.id.to_string(), &format::var(states::PANE_STATUS))?.parse().ok())
    }

    /// The record is rewritten in place at each change, and removed when its owner ends.
    pub fn record_path(&self) -> Result<PathBuf> {
        Ok(folder(&self.server)?.join(self.file_name()))
    }

    pub fn record(&self) -> Option<Record> {
        store::read(&self.record_path().ok()?)
    }

    pub fn is_watched(&self) -> bool {
        self.record_path().is_ok_and(|path| bell::Bell::open(&path).is_some())
    }

    fn file_name(&self) -> String {
        format!("{}-{}", self.server_pid, self.id.0)
    }
}
