//! Finding the sessions that have fired no hook: those from before the plugin, those without it, those in the
//! background, and those that a dialog holds up at their start.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::follow::read_agent;
use super::state::{RETRY_INTERVAL, Task, Watcher};
use crate::agent::claude::{self, discovery, status_file};
use crate::agent::{Adapter, Mode, Sighting};
use crate::badge::record::{Owner, Record, Role};
use crate::badge::sender::Ancestry;
use crate::state::{Action, Dialog, Event};
use crate::system::{self, process};
use crate::tmux::states;

/// The screen of an agent that has no status yet is looked at this many times, each wait twice as long as the last.
const SCREEN_READS: u32 = 8;
const FIRST_SCREEN_READ: Duration = Duration::from_millis(150);

impl Watcher {
    /// Our own, and that of each agent that runs in a pane already.
    pub(super) fn find_config_dirs(&mut self) {
        self.config_dirs.insert(claude::config_dir());
        let Some(server) = self.server else { return };
        for pid in process::descendants(server.pid) {
            let config_dir = discovery::config_dir_of(&process::environment(pid));
            self.config_dirs.extend(config_dir.filter(|folder| status_file::folder_in(folder).is_dir()));
        }
    }

    pub(super) fn discover(&mut self) -> Result<()> {
        if self.server.is_none() {
            return Ok(());
        }
        let mut files: Vec<PathBuf> = self.config_dirs.iter().map(|it| status_file::folder_in(it)).collect();
        let watched = [files.clone(), self.status_files_awaited()].concat();
        if !self.watch(Task::Discover, &watched, &[]) {
            self.schedule(Task::Discover, RETRY_INTERVAL * 8);
        }
        self.ignored.retain(|process| process.is_alive());
        let ids = self.registry.ids();
        let is_known =
            |pid| ids.iter().any(|id| id.pid == pid) || self.ignored.iter().any(|ignored| ignored.pid == pid);
        let sightings: Vec<Sighting> = self
            .config_dirs
            .iter()
            .flat_map(|config_dir| discovery::sightings(config_dir, is_known))
            .collect();

        self.starting.retain(|pid, _| sightings.iter().any(|sighting| sighting.process.pid == *pid));
        for sighting in sightings {
            match sighting.mode {
                Some(mode) if !sighting.is_spare => self.adopt(&sighting, mode, false)?,
                _ => self.wait_for_start(&sighting)?,
            }
        }
        files.extend(self.status_files_awaited());
        if files != watched {
            self.schedule(Task::Discover, Duration::ZERO);
        }
        Ok(())
    }

    fn status_files_awaited(&self) -> Vec<PathBuf> {
        let in_each_folder = |pid: u32| self.config_dirs.iter().map(move |it| status_file::path_in(it, pid));
        self.starting.keys().copied().flat_map(in_each_folder).collect()
    }

    /// An agent that has no status is only starting, or is held up by a dialog. Its screen tells which.
    fn wait_for_start(&mut self, sighting: &Sighting) -> Result<()> {
        let (pid, now) = (sighting.process.pid, system::moment());
        let (reads, due) = *self.starting.entry(pid).or_insert((0, now + FIRST_SCREEN_READ));
        if sighting.is_spare || reads == SCREEN_READS {
            return Ok(());
        }
        if now < due {
            self.schedule_at(Task::Discover, due);
            return Ok(());
        }
        let ancestry = Ancestry::of(pid, self.registry.server_pid).filter(|it| !it.is_nested(|_| false));
        let pane = match ancestry {
            Some(ancestry) => ancestry.pane(&self.registry.server)?,
            None => None,
        };
        let Some(pane) = pane else {
            self.starting.insert(pid, (SCREEN_READS, now));
            return Ok(());
        };
        let next = now + FIRST_SCREEN_READ * 2u32.pow(reads);
        self.starting.insert(pid, (reads + 1, next));
        self.schedule_at(Task::Discover, next);
        if discovery::shows_first_dialog(&self.registry.server.text_of(pane)?) {
            self.adopt(sighting, Mode::Interactive, true)?;
        }
        Ok(())
    }

    fn adopt(&mut self, sighting: &Sighting, mode: Mode, is_held_up: bool) -> Result<()> {
        self.starting.remove(&sighting.process.pid);
        let Some(mut record) = self.record_for(sighting, mode)? else {
            self.ignored.push(sighting.process);
            return Ok(());
        };
        let before = record.clone();
        let was_seen =
            before.badge().is_none() && record.pane.is_some_and(|pane| self.inherited.contains(&pane));
        record.conversation.cwd =
            process::working_directory(sighting.process.pid).or(record.conversation.cwd);
        let mut feed = record.feed();
        feed.action(Action::Unset);
        record.step(feed);
        read_agent(&mut record, false, None, None);
        // What happened before we came is on the tab, but is no news.
        record.take_notification();
        let mut feed = record.feed();
        if is_held_up {
            feed.log("held", || "by a dialog");
            feed.event(Event::Asked(Dialog::default()));
        }
        if was_seen {
            feed.action(Action::Look);
        }
        record.step(feed);

        let mut file = self.registry.lock(record.id(), true)?;
        self.schedule(Task::Follow(record.id()), Duration::ZERO);
        // Otherwise its first hook has come in between.
        if file.is_empty() {
            file.write(record.encode())?;
            drop(file);
            self.registry.publish_new(&before, &record)?;
        }
        Ok(())
    }

    /// `None` for an agent that is not this server's, or is part of another session's work.
    fn record_for(&self, sighting: &Sighting, mode: Mode) -> Result<Option<Record>> {
        let registry = &self.registry;
        let is_background = mode == Mode::Background;
        let role = Role::Agent { adapter: Box::new(Adapter::for_sighting(sighting)), mode };
        if is_background {
            let facts = states::facts(&registry.server, registry.server_pid, None)?;
            return Ok(facts.map(|facts| registry.record_in(None, Owner::new(sighting.process, role), facts)));
        }
        match Ancestry::of(sighting.process.pid, registry.server_pid) {
            Some(ancestry) if ancestry.is_under_server => registry.new_record(None, Some(ancestry), role),
            _ => Ok(None),
        }
    }
}
