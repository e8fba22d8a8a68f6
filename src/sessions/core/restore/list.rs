//! The list of open sessions, in a file that outlasts a reboot.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::entry::{Origin, SavedServer, SavedSession};
use crate::sessions::core::config::{self, Store};
use crate::sessions::core::session::{Kind, Session};
use crate::sessions::core::{live, providers};
use crate::state::Millis;
use crate::system::{self, process::Process};
use crate::tmux::Server;
use crate::tmux::workspace::isolated;

/// A shutdown ends Claude and tmux in any order. If tmux outlives Claude by this long, it was not a shutdown.
const SHUTDOWN_TIME: Millis = 5_000;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RestoreList {
    /// Those of the server that was noted last come last.
    sessions: Vec<SavedSession>,
    /// Claudes that were told to end and still run, and so must not be noted again.
    leaving: Vec<Process>,
}

pub fn store() -> Store<RestoreList> {
    Store::new(config::state_dir().join("restore.json"), 1)
}

/// The user is about to end these Claudes, so they are not to be restored.
pub fn forget(processes: &[Process]) -> Result<()> {
    store().update(|list| {
        list.sessions.retain(|saved| !processes.contains(&saved.process));
        list.leaving.extend(processes);
    })
}

/// The user has quit the Claude that this process started.
pub fn forget_own_child() -> Result<()> {
    let pid = std::process::id();
    store().update(|list| list.sessions.retain(|saved| saved.origin.host_pid != Some(pid) || saved.is_lost()))
}

/// Brings a server's part of the list up to date. Returns how soon to do so again even if nothing changes.
pub fn note(server: &Server) -> Result<Option<Duration>> {
    // All under the lock, so that a session that was just forgotten does not come back.
    store().update(|list| {
        let Some(process) = Process::find(server.pid()?) else { return Ok(None) };
        let saved_server = SavedServer {
            socket: server.socket().into(),
            is_ours: isolated::build(server)?.is_some(),
            process,
        };
        let panes: HashMap<_, _> = server.panes()?.into_iter().map(|pane| (pane.id, pane)).collect();
        let known: HashMap<u32, &SavedSession> =
            list.sessions.iter().map(|it| (it.process.pid, it)).collect();
        let earlier = |process: Process| known.get(&process.pid).filter(|saved| saved.process == process);

        let save = |session: Session| {
            let pane = panes.get(&session.pane.as_ref()?.id)?;
            let origin = earlier(session.process?).map(|saved| saved.origin.clone());
            let origin = origin.filter(|origin| origin.provider.is_some());
            let origin = origin.or_else(|| session.pid().map(Origin::of))?;
            SavedSession::new(session, pane, saved_server.clone(), origin)
        };
        let sessions = live::on_server(server).into_iter();
        let can_restore =
            |session: &Session| session.kind == Kind::Interactive && session.has_conversation_id();
        let open: Vec<SavedSession> = sessions.filter(can_restore).filter_map(save).collect();
        for saved in &open {
            let remembered = saved.to_remember();
            let is_known = earlier(saved.process)
                .is_some_and(|old| old.id == saved.id && old.to_remember() == remembered);
            if !is_known && let Some(remembered) = remembered {
                providers::save(&saved.id, &remembered)?;
            }
        }
        Ok(list.merge(process, open, system::moment().0 as Millis))
    })?
}

impl RestoreList {
    /// The sessions of the last server to end on each socket.
    pub fn lost(mut self) -> Vec<SavedSession> {
        self.keep_latest_losses();
        self.sessions.retain(SavedSession::is_lost);
        self.sessions
    }

    /// Removes the lost sessions that have been restored.
    pub fn remove_restored(&mut self, ids: &HashSet<&str>) {
        self.keep_latest_losses();
        self.sessions.retain(|saved| !ids.contains(saved.id.as_str()) || !saved.is_lost());
    }

    fn merge(&mut self, server: Process, mut open: Vec<SavedSession>, now: Millis) -> Option<Duration> {
        open.retain(|saved| !self.leaving.contains(&saved.process));
        self.leaving.retain(|process| process.is_alive());
        let open_ids: HashSet<&str> = open.iter().map(|saved| saved.id.as_str()).collect();
        let open_processes: HashMap<u32, Process> =
            open.iter().map(|it| (it.process.pid, it.process)).collect();
        self.sessions.retain(|saved| {
            !open_ids.contains(saved.id.as_str())
                && open_processes.get(&saved.process.pid) != Some(&saved.process)
        });
        self.keep_latest_losses();

        let mut soonest = None;
        self.sessions.retain_mut(|saved| {
            if saved.server.process != server {
                return true;
            }
            let ended = saved.ended.map_or(now, |ended| ended.min(now));
            saved.ended = Some(ended);
            let left = (ended + SHUTDOWN_TIME).saturating_sub(now);
            if left > 0 {
                soonest = Some(soonest.map_or(left, |soonest: Millis| soonest.min(left)));
            }
            left > 0
        });
        self.sessions.extend(open);
        soonest.map(Duration::from_millis)
    }

    /// Drops the sessions of an ended server once a later one on the same socket has ended too. The user has then
    /// worked for a whole server's life without restoring them, and they would only pile up.
    fn keep_latest_losses(&mut self) {
        let mut latest: HashMap<PathBuf, Process> = HashMap::new();
        for of_one_server in self.sessions.chunk_by(|a, b| a.server == b.server) {
            let saved = &of_one_server[0];
            if saved.is_lost() {
                latest.insert(saved.server.socket.clone(), saved.server.process);
            }
        }
        self.sessions.retain(|saved| {
            latest.get(&saved.server.socket).is_none_or(|it| *it == saved.server.process) || !saved.is_lost()
        });
    }
}
