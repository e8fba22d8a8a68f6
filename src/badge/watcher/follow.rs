//! Keeping one session's record up to date with its agent's files, its process and the time.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::state::{RETRY_INTERVAL, Task, Watcher};
use crate::agent::{Adapter, Mode};
use crate::badge::locked_file::LockedFile;
use crate::badge::placement::Place;
use crate::badge::record::{NOTIFY_DELAY, Record, Role};
use crate::badge::record_id::RecordId;
use crate::state::{Badge, Event, Moment};
use crate::system::{self, process};
use crate::tmux::states::Delivery;

/// After a key, a process is looked at every [`RETRY_INTERVAL`] for this long, to see whether it stops or goes on.
const SUSPEND_TIMEOUT: Duration = Duration::from_millis(800);

impl Watcher {
    pub(super) fn follow(&mut self, id: RecordId) -> Result<()> {
        let is_first_time = self.sessions.get(&id).is_none_or(|followed| followed.record.is_none());
        let screen = self.screen_after_keys(id);
        let (file, stored) = self.load(id);
        let Some(before) = stored else { return self.follow_without_record(id, file) };
        if before.owner.namespace != self.namespace {
            self.sessions.remove(&id);
            return Ok(());
        }
        let info =
            process::info(before.owner.process.pid).filter(|info| info.process == before.owner.process);
        let has_pane = before.pane_pid.is_none_or(|pid| process::info(pid).is_some());
        let is_spent = before.is_over() && before.owner.adapter().is_none();
        let Some(info) = info.filter(|_| has_pane && !is_spent) else {
            return self.remove(id, file, Some(before));
        };

        let mut record = before.clone();
        let watched_files = self.watch_record(&record);
        let title = self.sessions.get(&id).and_then(|followed| followed.title.clone());
        let read_again = read_agent(&mut record, info.is_suspended, title, screen);
        if is_first_time && self.sessions.get(&id).is_none_or(|followed| followed.variables.is_empty()) {
            record.has_sent_environment = false;
        }
        if record.notify_due.is_some_and(|due| due <= system::moment()) {
            self.sessions.entry(id).or_default().unsent = Some((record.since, record.take_notification()));
        }
        if let Some(mut file) = file.filter(|file| record != before || file.is_empty()) {
            let _ = file.write(record.encode());
        }

        // A file that has only now become known may have changed before it is watched.
        let has_new_files = files_of(&record) != watched_files;
        let deadlines =
            [record.verdict.deadline, record.notify_due, read_again, has_new_files.then(system::moment)];
        if let Some(due) = deadlines.into_iter().flatten().min() {
            self.schedule_at(Task::Follow(id), due);
        }
        self.remember(&record, is_first_time || background_session_changed(&before, &record));
        self.registry.publish_change(&before, &record)?;
        self.announce(&record)
    }

    /// Ctrl-Z and `fg` change no file. But they are keys, and the kernel tells when a terminal's keys are read.
    pub(super) fn notice_keys(&mut self, id: RecordId) -> Result<()> {
        self.poller.forget(Task::NoticeKeys(id));
        if let Some(followed) = self.sessions.get_mut(&id) {
            followed.keys_matter_until = Some(system::moment() + SUSPEND_TIMEOUT);
            self.schedule(Task::Follow(id), RETRY_INTERVAL);
        }
        Ok(())
    }

    /// Some dialogs close with no sign but on the screen. Only a key can close them.
    fn screen_after_keys(&self, id: RecordId) -> Option<String> {
        let followed = self.sessions.get(&id).filter(|it| it.keys_matter_until > Some(system::moment()))?;
        let adapter = followed.record.as_ref()?.owner.adapter()?;
        if adapter.reads_screen() { self.registry.server.text_of(id.pane?).ok() } else { None }
    }

    /// The record from its file. If that was deleted, the one that we remember takes its place.
    fn load(&self, id: RecordId) -> (Option<LockedFile>, Option<Record>) {
        let remembered = self.sessions.get(&id).and_then(|followed| followed.record.clone());
        let file = self.registry.lock(id, remembered.is_some()).ok();
        let record = match &file {
            Some(file) if !file.is_empty() => file.read().ok().and_then(|bytes| Record::decode(&bytes)),
            _ => remembered,
        };
        (file, record)
    }

    /// On a full disk the hooks manage alone, but the end of the process is still ours to report.
    fn follow_without_record(&mut self, id: RecordId, file: Option<LockedFile>) -> Result<()> {
        if file.is_none() && !self.sessions.contains_key(&id) {
            // The last hook of a process that was killed can publish after its record has gone.
            if let Some(pane) = id.pane.filter(|_| id.pid != 0 && process::info(id.pid).is_none()) {
                self.schedule(Task::Verify(pane), Duration::ZERO);
            }
            return Ok(());
        }
        if id.pid == 0 || process::info(id.pid).is_none() {
            return self.remove(id, file, None);
        }
        self.sessions.entry(id).or_default().record = None;
        self.watch(Task::Follow(id), &[], &[id.pid]);
        Ok(())
    }

    pub(super) fn remove(
        &mut self,
        id: RecordId,
        file: Option<LockedFile>,
        record: Option<Record>,
    ) -> Result<()> {
        if let Some(file) = file {
            file.remove();
        }
        if let Some(owner) = record.as_ref().map(|record| &record.owner) {
            owner.adapter().inspect(|adapter| adapter.release(owner.process));
        }
        self.sessions.remove(&id);
        self.schedule(Task::Forward, Duration::ZERO);
        for task in [Task::Follow(id), Task::NoticeKeys(id)] {
            self.poller.forget(task);
            self.timers.remove(&task);
        }
        if id.pane.is_none() {
            self.schedule(Task::MatchViewers, Duration::ZERO);
        }
        let (places, delivery) = match record {
            Some(record) if record.is_over() => {
                // Its owner has published that, unless tmux did not answer.
                id.pane.into_iter().for_each(|pane| self.schedule(Task::Verify(pane), Duration::ZERO));
                return Ok(());
            }
            Some(record) => (record.facts().places(), record.delivery),
            None => (vec![id.pane.map_or(Place::Paneless, Place::Pane)], Delivery::Wait),
        };
        places.into_iter().try_for_each(|place| self.registry.publish(place, None, delivery))
    }

    /// Returns the files that it watches.
    fn watch_record(&mut self, record: &Record) -> Vec<PathBuf> {
        let (id, files) = (record.id(), files_of(record));
        let mut pids = record.owner.adapter().map(Adapter::processes).unwrap_or_default();
        pids.extend([record.owner.process.pid].into_iter().chain(record.pane_pid));
        let can_poll_slowly = matches!(record.badge(), None | Some(Badge::Done | Badge::Error | Badge::Loop));
        if !self.watch(Task::Follow(id), &files, &pids) {
            self.schedule(
                Task::Follow(id),
                if can_poll_slowly { RETRY_INTERVAL * 8 } else { RETRY_INTERVAL },
            );
        }
        files
    }

    fn remember(&mut self, record: &Record, viewers_may_differ: bool) {
        let id = record.id();
        let followed = self.sessions.entry(id).or_default();
        // If its file ever has to be restored from this, a rival may have come in between.
        let mut copy = record.clone();
        copy.is_alone = false;
        let earlier = followed.record.replace(copy);
        let was_titled = earlier.as_ref().and_then(Record::titled_pane);
        let awaits_suspension = followed.keys_matter_until > Some(system::moment());
        let needs_verifying =
            std::mem::replace(&mut followed.verified, record.pane_state()) != record.pane_state();

        if earlier.is_none_or(|earlier| !earlier.shows_the_same(record)) {
            self.schedule(Task::Forward, Duration::ZERO);
        }
        // The hook that made the change may have been cut off before tmux had it.
        if let Some(pane) = record.pane.filter(|_| needs_verifying) {
            self.schedule(Task::Verify(pane), NOTIFY_DELAY);
        }
        if was_titled != record.titled_pane() {
            self.schedule(Task::Listen, Duration::ZERO);
        }
        if awaits_suspension {
            self.schedule(Task::Follow(id), RETRY_INTERVAL);
        }
        let keys_can_matter = record.is_suspended
            || matches!(record.badge(), Some(Badge::Running | Badge::Loop))
            || record.owner.adapter().is_some_and(Adapter::reads_screen);
        match process::terminal(record.owner.process.pid) {
            Some(terminal) if keys_can_matter && record.mode() == Some(Mode::Interactive) => {
                self.watch(Task::NoticeKeys(id), &[terminal], &[]);
            }
            _ => self.poller.forget(Task::NoticeKeys(id)),
        }
        if viewers_may_differ && record.mode() == Some(Mode::Background) {
            self.schedule(Task::MatchViewers, Duration::ZERO);
        }
        let config_dir = record.owner.adapter().and_then(|adapter| adapter.config_dir());
        if config_dir.is_some_and(|config_dir| self.config_dirs.insert(config_dir.to_owned())) {
            self.schedule(Task::Discover, Duration::ZERO);
        }
    }
}

/// Runs the reducer on what is new. Returns when the adapter wants to read again.
pub(super) fn read_agent(
    record: &mut Record,
    is_suspended: bool,
    title: Option<String>,
    screen: Option<String>,
) -> Option<Moment> {
    let mut feed = record.feed();
    feed.title = title;
    feed.screen = screen;
    if let Role::Agent { adapter, .. } = &mut record.owner.role {
        adapter.read_files(record.owner.process, &mut record.conversation, &record.session, &mut feed);
        if std::mem::replace(&mut record.is_suspended, is_suspended) != is_suspended {
            feed.log("suspended", || is_suspended);
            feed.event(Event::Suspended(is_suspended));
        }
    }
    let read_again = feed.read_again;
    record.step(feed);
    read_again
}

fn files_of(record: &Record) -> Vec<PathBuf> {
    let adapter = record.owner.adapter();
    adapter
        .map(|adapter| adapter.files(record.owner.process, &record.conversation, &record.session))
        .unwrap_or_default()
}

fn background_session_changed(before: &Record, after: &Record) -> bool {
    before.background_session() != after.background_session()
}
