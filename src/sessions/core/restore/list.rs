//! The sessions that are open, kept where a reboot does not reach.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::sessions::core::config::{self, Store};
use crate::sessions::core::launch::Options;
use crate::sessions::core::session::{Kind, Session};
use crate::sessions::core::{live, servers, variables};
use crate::state::Millis;
use crate::system::{self, process::Process};
use crate::tmux::Server;
use crate::tmux::workspace::{PaneInfo, isolated};

/// A shutdown ends Claude and tmux in any order. If tmux outlives Claude by this long, it was no shutdown.
const SHUTDOWN: Millis = 5_000;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct List {
    sessions: Vec<Entry>,
    /// Claudes that were told to end, and still run.
    leaving: Vec<Process>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub id: String,
    pub name: String,
    pub cwd: PathBuf,
    pub transcript: PathBuf,
    pub options: Option<Options>,
    pub config_dir: Option<String>,
    pub seat: Seat,
    pub host: Host,
    process: Process,
    ended: Option<Millis>,
}

/// What tmux-resurrect keeps of a pane, and so what tells it again in another server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    pub session: String,
    pub window: String,
    pub pane: String,
    pub folder: PathBuf,
}

impl Seat {
    pub fn of(pane: &PaneInfo) -> Self {
        Self {
            session: pane.place.session.clone(),
            window: pane.place.window_index.clone(),
            pane: pane.index.clone(),
            folder: pane.folder.clone(),
        }
    }

    pub fn is_near(&self, other: &Self) -> bool {
        self.session == other.session && self.folder == other.folder
    }

    pub fn shares_window(&self, other: &Self) -> bool {
        self.is_near(other) && self.window == other.window
    }
}

/// A tmux server.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Host {
    pub socket: PathBuf,
    pub is_ours: bool,
    process: Process,
}

pub fn store() -> Store<List> {
    Store::new(config::state_dir().join("restore.json"), 1)
}

/// The user has ended this Claude, or is about to.
pub fn forget(pid: u32) -> Result<()> {
    store().update(|list| {
        list.sessions.retain(|entry| entry.process.pid != pid || entry.is_lost());
        list.leaving.extend(Process::find(pid));
    })
}

/// Brings the server's part of the list up to date, and says when to do so again at the latest.
pub fn note(server: &Server) -> Result<Option<Millis>> {
    // All under the lock, so that no session that was just forgotten comes back.
    store().update(|list| {
        let Some(process) = Process::find(server.pid()?) else { return Ok(None) };
        let host =
            Host { socket: server.socket().into(), is_ours: isolated::build(server)?.is_some(), process };
        let seats: HashMap<_, _> = server.panes()?.iter().map(|pane| (pane.id, Seat::of(pane))).collect();
        let entry = |live: Session| {
            let pane = live.pane.as_ref().filter(|pane| pane.server_pid == process.pid)?;
            let seat = seats.get(&pane.id).filter(|_| live.kind == Kind::Interactive)?.clone();
            Entry::new(live, seat, host.clone())
        };
        Ok(list.merge(process, live::list().into_iter().filter_map(entry).collect(), system::now()))
    })?
}

impl Entry {
    fn is_lost(&self) -> bool {
        !self.host.process.is_alive()
    }

    fn new(live: Session, seat: Seat, host: Host) -> Option<Self> {
        let process = live.process?;
        let mut variables = variables::of_process(process.pid, &["CLAUDE_CONFIG_DIR"]);
        process.is_alive().then(|| Self {
            options: variables::options(process.pid),
            config_dir: variables.remove("CLAUDE_CONFIG_DIR"),
            id: live.id,
            name: live.name.unwrap_or_default(),
            cwd: live.cwd,
            transcript: live.transcript,
            seat,
            host,
            process,
            ended: None,
        })
    }
}

impl List {
    fn merge(&mut self, server: Process, mut open: Vec<Entry>, now: Millis) -> Option<Millis> {
        open.retain(|entry| self.leaving.iter().all(|process| process.pid != entry.process.pid));
        self.leaving.retain(|process| process.is_alive());
        let is_here = |entry: &Entry| entry.host.process.pid == server.pid && !entry.is_lost();
        self.drop_older_losses();
        self.sessions.retain_mut(|entry| {
            let is_superseded = open.iter().any(|new| new.id == entry.id || new.process == entry.process);
            !is_superseded && (!is_here(entry) || now < *entry.ended.get_or_insert(now) + SHUTDOWN)
        });
        self.sessions.extend(open);
        self.sessions
            .iter()
            .filter(|entry| is_here(entry))
            .filter_map(|entry| Some(entry.ended? + SHUTDOWN))
            .min()
    }

    /// The sessions of the last server to end on each socket.
    pub fn lost(mut self) -> Vec<Entry> {
        self.drop_older_losses();
        self.sessions.retain(Entry::is_lost);
        self.sessions
    }

    /// These conversations need restoring no more.
    pub fn settle(&mut self, ids: &[String]) {
        self.drop_older_losses();
        self.sessions.retain(|entry| !ids.contains(&entry.id) || !entry.is_lost());
    }

    /// Whoever went on working without restoring them has done without.
    fn drop_older_losses(&mut self) {
        let ended: Vec<Host> =
            self.sessions.iter().filter(|it| it.is_lost()).map(|it| it.host.clone()).collect();
        let is_later = |a: &Host, b: &Host| a.socket == b.socket && a.process.started > b.process.started + 1;
        self.sessions.retain(|entry| !ended.iter().any(|host| is_later(host, &entry.host)));
    }
}

/// Whether its server is the user's own, and has not come back.
pub fn is_displaced(entry: &Entry) -> bool {
    !entry.host.is_ours && Server::at(&entry.host.socket).pid().is_err()
}

pub fn server_for(entry: &Entry) -> Server {
    if is_displaced(entry) { servers::for_new_sessions() } else { Server::at(&entry.host.socket) }
}
