use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Owner;
use crate::agent::claude::status_file::StatusFile;
use crate::state::{Badge, Event, Millis, Session, Status};
use crate::tmux::states::{Delivery, PaneFacts};

pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The bookkeeping behind one badge. It holds no prompt or answer text, and lasts no longer than its owner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// Of the program that wrote it. Another version starts afresh, with a watcher of its own.
    pub(super) version: String,
    pub owner: Owner,
    /// The pane's first process, unless it is hidden from us, as in a sandbox.
    pub pane_pid: Option<u32>,
    pub delivery: Delivery,
    pub session_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    pub session: Session,
    /// What tmux was last told, and when.
    pub badge: Option<Badge>,
    pub since: Millis,
    /// Whether the user is owed a notification for that.
    pub is_news: bool,
}

impl Record {
    pub(super) fn new(owner: Owner, pane: &PaneFacts, now: Millis) -> Self {
        let mut session = Session::default();
        // A record can be lost in the middle of a session. What is shown stays until there is better evidence.
        session.apply(Event::Forced(pane.badge), now);
        Self {
            version: VERSION.into(),
            owner,
            pane_pid: crate::system::process::Process::find(pane.pid).map(|process| process.pid),
            delivery: pane.delivery,
            session_id: None,
            cwd: pane.cwd.clone(),
            transcript: None,
            session,
            badge: pane.badge,
            since: now,
            is_news: false,
        }
    }

    pub fn status_file(&self) -> Option<StatusFile> {
        StatusFile::read(self.owner.status_file()?, self.owner.process.started)
    }

    pub(super) fn read_status(&self) -> Option<Status> {
        let read = || self.status_file()?.status();
        // A file that was fine a moment ago is probably being written.
        let retries = if self.session.activity().is_some() { 3 } else { 0 };
        read().or_else(|| {
            (0..retries).find_map(|_| {
                thread::sleep(Duration::from_millis(3));
                read()
            })
        })
    }
}
