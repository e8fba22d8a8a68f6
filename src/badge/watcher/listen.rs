//! Listening what programs tell tmux through their panes.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;

use super::state::{RETRY_INTERVAL, Task, Watcher};
use crate::badge::record::Record;
use crate::system;
use crate::tmux::PaneId;
use crate::tmux::titles::{self, Listener};

/// The listener is away for this long after it has heard something, so that a server which wants to end can.
const PAUSE: Duration = Duration::from_millis(10);
/// After this many changes in quick succession, the panes are read only every [`RETRY_INTERVAL`].
const BURST: u32 = 20;

impl Watcher {
    /// The user may have replaced a hook since the last time.
    pub(super) fn install_hooks(&mut self) -> Result<()> {
        if self.server.is_some() {
            titles::install_hooks(&self.registry.server)?;
            self.listening.has_title_hook = titles::has_title_hook(&self.registry.server)?;
            self.listening.polls_for_reports =
                !self.listening.has_title_hook && titles::is_polling_on(&self.registry.server)?;
        }
        self.schedule(Task::Listen, Duration::ZERO);
        Ok(())
    }

    pub(super) fn listen(&mut self) -> Result<()> {
        let server = &self.registry.server;
        if let Some(listener) = self.listening.listener.take() {
            listener.stop(server);
        }
        let titled: Vec<PaneId> = self.records().filter_map(Record::titled_pane).collect();
        // One listener serves a server, so a sandbox's watcher has none.
        if self.server.is_some() && server.speaks_our_protocol() {
            let titled = self.listening.has_title_hook.then_some(&titled[..]);
            self.listening.listener = Listener::start(server, titled).ok();
        }
        self.read_panes()
    }

    /// Call it after each sleep.
    pub(super) fn check_listener(&mut self) {
        if self.listening.listener.take_if(|listener| listener.has_heard()).is_none() {
            return;
        }
        let now = system::moment();
        let is_flood = !self.listening.changes.allows(now, RETRY_INTERVAL, BURST);
        self.schedule(Task::Listen, if is_flood { RETRY_INTERVAL } else { PAUSE });
        if !is_flood {
            self.schedule(Task::ReadPanes, Duration::ZERO);
        }
    }

    pub(super) fn read_panes(&mut self) -> Result<()> {
        let panes = titles::panes(&self.registry.server)?;
        let titles: HashMap<PaneId, &String> = panes.iter().map(|pane| (pane.id, &pane.title)).collect();
        let mut changed = Vec::new();
        let mut wants_titles = false;
        for (id, followed) in &mut self.sessions {
            let Some(pane) = followed.record.as_ref().and_then(Record::titled_pane) else { continue };
            wants_titles = true;
            if followed.title.as_ref() != titles.get(&pane).copied() {
                followed.title = titles.get(&pane).copied().cloned();
                changed.push(*id);
            }
        }
        changed.into_iter().for_each(|id| self.schedule(Task::Follow(id), Duration::ZERO));
        let expects_reports =
            self.listening.polls_for_reports || self.records().any(|it| it.relayed().is_some());
        if (wants_titles || expects_reports) && !self.listening.has_title_hook {
            self.schedule(Task::ReadPanes, RETRY_INTERVAL * 2);
        }
        if self.server.is_some() {
            self.take_reports(&panes)?;
            self.find_outlets(&panes)?;
        }
        self.find_clients(&panes)
    }
}
