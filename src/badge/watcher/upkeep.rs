//! Putting things right after a watcher was killed or replaced, its files were deleted, or tmux missed a change.

use std::os::unix::fs::FileTypeExt;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::Result;

use super::state::{RETRY_INTERVAL, Task, Watcher};
use crate::badge::placement::Place;
use crate::badge::publish::pane_state;
use crate::badge::record::{Record, VERSION};
use crate::badge::record_id::RecordId;
use crate::badge::registry::Registry;
use crate::badge::wake_pipe::{Message, WakePipe};
use crate::state::Action;
use crate::system::{self, process::Process};
use crate::tmux::PaneId;
use crate::tmux::states::{self, Delivery, PaneState};

const LEAVE_TIMEOUT: Duration = Duration::from_secs(2);

/// Ends every watcher of the server, and takes away its records and badges.
pub fn clear_all(registry: &Registry) -> Result<()> {
    let names = registry.own_names();
    dismiss_watchers(registry, &names);
    for name in names {
        registry.path(name).map(fs::remove_file);
    }
    for pane in states::panes(&registry.server)?.iter().filter(|pane| pane.state != PaneState::default()) {
        registry.publish(Place::Pane(pane.id), None, Delivery::Wait)?;
    }
    registry.publish(Place::Paneless, None, Delivery::Wait)
}

impl Watcher {
    /// Ends the watchers of other versions, and removes their records and what dead servers have left.
    pub(super) fn take_over_from_predecessors(&mut self) {
        let registry = &self.registry;
        let mut foreign = registry.own_names();
        foreign.retain(|name| match RecordId::parse(name) {
            Some(id) => registry.is_of_another_version(id),
            None => !name.contains(&format!("-{VERSION}.")),
        });
        dismiss_watchers(registry, &foreign);
        for name in foreign {
            // Every version's records start with their pane's number.
            self.inherited
                .extend(name.split(['-', '.']).next().and_then(|pane| pane.parse().ok()).map(PaneId));
            registry.path(name).map(fs::remove_file);
        }
        for name in registry.file_names() {
            let server_pid = name.split_once('-').and_then(|(pid, _)| pid.parse().ok());
            if server_pid.is_some_and(|pid| Process::find(pid).is_none()) && self.server.is_some() {
                registry.folder().map(|folder| fs::remove_file(folder.join(name)));
            }
        }
    }

    /// False once the server has ended.
    pub(super) fn check_surroundings(&mut self) -> bool {
        if self.server.is_some_and(|server| !server.is_alive()) {
            for name in self.registry.own_names() {
                self.registry.path(name).map(fs::remove_file);
            }
            return false;
        }
        let server = self.server.map(|server| server.pid);
        if self.inbox.is_deleted() {
            // Not at once, or whoever is removing the folder would find it filled again.
            self.watch(Task::CheckSurroundings, &[], server.as_slice());
            self.schedule(Task::Rebuild, RETRY_INTERVAL);
        } else {
            let folder = self.registry.folder().map(Path::to_owned);
            self.watch(Task::CheckSurroundings, folder.as_slice(), server.as_slice());
            // macOS removes the regular files in /tmp that have been idle for three days, and leaves the pipe.
            let stored = self.registry.ids();
            let lost: Vec<RecordId> =
                self.records().map(Record::id).filter(|id| !stored.contains(id)).collect();
            lost.into_iter().for_each(|id| self.schedule(Task::Follow(id), RETRY_INTERVAL));
        }
        true
    }

    /// False if another watcher has taken over meanwhile, or the server's socket has gone too.
    pub(super) fn rebuild(&mut self) -> Result<bool> {
        self.registry.restore_folder();
        if self.registry.folder().is_none() {
            return Ok(false);
        }
        for record in self.records() {
            let mut file = self.registry.lock(record.id(), true)?;
            if file.is_empty() {
                file.write(record.encode())?;
            }
        }
        let Some(inbox) = self.registry.replace_inbox()? else {
            self.registry.ensure_watcher()?;
            return Ok(false);
        };
        self.inbox = inbox;
        for task in [Task::CheckSurroundings, Task::Rescan, Task::InstallHooks, Task::VerifyAll] {
            self.schedule(task, Duration::ZERO);
        }
        Ok(true)
    }

    pub(super) fn rescan(&mut self) -> Result<()> {
        for id in self.registry.ids() {
            if self.sessions.contains_key(&id) {
                continue;
            }
            match self.registry.read(id).filter(|record| record.owner.namespace != self.namespace) {
                None => self.schedule(Task::Follow(id), Duration::ZERO),
                // A sandbox's watcher ends with the sandbox, and has then no time to clear up.
                Some(record) if self.server.is_some() => {
                    let pipe = self.registry.pipe_path(record.owner.namespace);
                    if pipe.is_some_and(|pipe| pipe.exists() && WakePipe::open(&pipe).is_none()) {
                        self.remove(id, self.registry.lock(id, false).ok(), Some(record))?;
                    }
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    /// Publishes again where tmux shows something else than the records say: in one pane, or everywhere.
    pub(super) fn verify(&mut self, only: Option<PaneId>) -> Result<()> {
        // The sessions that are being found would first lose their badges, and then get them back.
        if self.timers.range(..=Task::MatchViewers).any(|(_, due)| *due <= system::moment()) {
            self.schedule(only.map_or(Task::VerifyAll, Task::Verify), Duration::from_millis(1));
            return Ok(());
        }
        let server = &self.registry.server;
        let panes = match only {
            Some(pane) => states::pane(server, pane)?.into_iter().collect(),
            None => states::panes(server)?,
        };
        let ids = self.registry.ids();
        for pane in panes {
            let is_claimed = ids.iter().any(|id| id.pane.is_none_or(|own| own == pane.id));
            let shown = if is_claimed { self.registry.shown_in(Place::Pane(pane.id)) } else { Vec::new() };
            let lacks_record =
                self.sessions.iter().any(|(id, it)| id.pane == Some(pane.id) && it.record.is_none());
            if pane_state(&shown) == pane.state || lacks_record {
                continue;
            }
            if shown.is_empty() && self.inherited.contains(&pane.id) {
                self.registry.act_on_pane(pane.id, |_| Some(Action::Set(pane.state.badge)))?;
            } else {
                self.registry.publish(Place::Pane(pane.id), None, Delivery::Wait)?;
            }
        }
        if only.is_none() {
            self.inherited.clear();
            self.registry.publish(Place::Paneless, None, Delivery::Wait)?;
        }
        Ok(())
    }
}

/// Each FIFO among these files has a watcher at its other end, which is told to leave and waited for.
fn dismiss_watchers(registry: &Registry, names: &[String]) {
    let mut pipes: Vec<_> = names.iter().filter_map(|name| registry.path(name)).collect();
    pipes.retain(|path| path.metadata().is_ok_and(|file| file.file_type().is_fifo()));
    for pipe in pipes.iter().filter_map(|path| WakePipe::open(path)) {
        pipe.send(&Message::Leave);
    }
    let start = Instant::now();
    while pipes.iter().any(|path| WakePipe::open(path).is_some()) && start.elapsed() < LEAVE_TIMEOUT {
        thread::sleep(Duration::from_millis(2));
    }
}
