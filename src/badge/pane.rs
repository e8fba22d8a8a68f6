//! A tmux pane, and the sessions that it shows.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::placement::Place;
use super::record::{Record, Role};
use super::registry::Registry;
use crate::state::{Action, Badge, Reason};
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
        let id = Self::current_id()?;
        let (server, server_pid) = Server::surrounding()?;
        Some(Self { server, server_pid, id })
    }

    pub fn current_id() -> Option<PaneId> {
        env::var("TMUX_PANE").ok()?.parse().ok()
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

    pub fn registry(&self) -> Registry {
        Registry::new(&self.server, self.server_pid)
    }

    /// What tmux shows for this pane.
    pub fn badge(&self) -> Result<Option<Badge>> {
        Ok(self.server.expand(&self.id.to_string(), &format::var(states::PANE_STATUS))?.parse().ok())
    }

    /// The sessions that it shows.
    pub fn records(&self) -> Vec<Record> {
        self.registry().shown_in(Place::Pane(self.id))
    }

    /// The most urgent of them.
    pub fn record(&self) -> Option<Record> {
        self.records().into_iter().min_by_key(|record| record.verdict.urgency())
    }

    /// The session of this process, if the pane shows it.
    pub fn record_of(&self, pid: u32) -> Option<Record> {
        self.records().into_iter().find(|record| record.owner.process.pid == pid)
    }

    /// The file of a session that it shows. It is rewritten in place at each change, and removed at the end.
    pub fn record_path(&self, record: &Record) -> Option<PathBuf> {
        self.registry().path(record.id())
    }

    /// The files of which one changes whenever [`Self::records`] would. Ask again after each change.
    pub fn record_files(&self) -> Vec<PathBuf> {
        self.registry().files(Some(Place::Pane(self.id)))
    }

    /// Applies an action to each session that it shows. With none, the pane's scripts get a badge of their own.
    pub fn act(&self, action: impl Fn(&Record) -> Option<Action>) -> Result<()> {
        self.registry().act_on_pane(self.id, action)
    }

    /// The pane has come onto a screen, or left one.
    pub fn take_look(&self) -> Result<()> {
        let is_marked_unread =
            self.records().iter().any(|record| record.verdict.reason == Reason::MarkedUnread);
        // What was marked unread has to outlast leaving it.
        if is_marked_unread && !self.server.clients()?.iter().any(|it| it.visible_panes.contains(&self.id)) {
            return self.server.run(&states::count_viewers(self.id)).map(drop);
        }
        let shows_done = self.badge()? == Some(Badge::Done);
        // A `done` that was set by hand has no record to say so.
        self.act(|record| {
            Some(if shows_done && record.owner.role == Role::Scripts {
                Action::Set(None)
            } else {
                Action::Look
            })
        })
    }

    pub fn note_error(&self, error: &anyhow::Error) {
        super::failures::note_error(&self.server, &format!("pane {}: {error:#}", self.id));
    }
}
