//! How a record is changed: lock it, run the reducer, store it, publish, wake the watcher.

use std::env;

use anyhow::{Context, Result};

use super::locked_file::LockedFile;
use super::placement::Place;
use super::record::{Record, Role};
use super::record_id::RecordId;
use super::registry::Registry;
use super::wake_pipe::{Message, WakePipe};
use crate::agent::Feed;
use crate::state::Event;
use crate::system::process;

/// A record that is about to be changed.
pub(super) struct Locked {
    /// `None` if no file can be made for it.
    file: Option<LockedFile>,
    pub record: Record,
    is_new: bool,
    /// The way to the watcher that follows it, if one is known to live.
    pub watcher: Option<WakePipe>,
}

impl Registry {
    /// `known` is the record as it was last read, or a new one.
    pub(super) fn update(&self, known: Record, change: impl FnOnce(&mut Record, &mut Feed)) -> Result<()> {
        self.change(self.lock_or_create(known), false, change)
    }

    pub(super) fn lock_stored(&self, id: RecordId) -> Option<Locked> {
        let file = self.lock(id, false).ok()?;
        let record = Record::decode(&file.read().ok()?)?;
        let watcher = self.watcher_of(record.owner.namespace);
        Some(Locked { file: Some(file), record, is_new: false, watcher })
    }

    /// The stored record of the same process if there is one, and otherwise `known`.
    pub(super) fn lock_or_create(&self, known: Record) -> Locked {
        let file = self.lock(known.id(), true).ok();
        let stored = file.as_ref().and_then(|file| Record::decode(&file.read().ok()?));
        let stored = stored.filter(|stored| stored.owner.process == known.owner.process && !stored.is_over());
        Locked { file, is_new: stored.is_none(), record: stored.unwrap_or(known), watcher: None }
    }

    /// `is_from_owner` says that this process has the environment of the record's owner.
    pub(super) fn change(
        &self,
        locked: Locked,
        is_from_owner: bool,
        change: impl FnOnce(&mut Record, &mut Feed),
    ) -> Result<()> {
        let mut record = locked.record.clone();
        let mut feed = record.feed();
        change(&mut record, &mut feed);
        record.step(feed);
        self.commit(locked, record, is_from_owner)
    }

    fn commit(&self, locked: Locked, mut record: Record, is_from_owner: bool) -> Result<()> {
        let Locked { mut file, record: before, is_new, watcher } = locked;
        let sends_environment =
            is_from_owner && (!record.has_sent_environment || record.owner.adapter().is_none());
        record.has_sent_environment |= sends_environment;
        let has_changed = is_new || record != before;
        if has_changed {
            record.is_alone = !is_new && (record.is_alone || self.is_only_claimant(&record));
            if !self.store(file.as_mut(), &record) {
                // Nothing can be left for the watcher to finish, so this event alone decides.
                let mut feed = record.feed();
                feed.event(Event::Status(None));
                record.step(feed);
            }
        }
        drop(file);
        if !has_changed && watcher.is_some() {
            return Ok(());
        }

        if record.attached_in != before.attached_in {
            self.tell_rivals(&record);
        }
        let published =
            if is_new { self.publish_new(&before, &record) } else { self.publish_change(&before, &record) };
        if self.folder().is_some() {
            let pipe = watcher.map_or_else(|| self.find_or_start_watcher(), Ok)?;
            if sends_environment {
                send_environment(&pipe, &record);
            }
            pipe.send(&Message::Changed(record.id()));
        }
        published
    }

    fn store(&self, file: Option<&mut LockedFile>, record: &Record) -> bool {
        let Some(file) = file else { return false };
        let written = file.write(record.encode()).context("cannot write a session's record");
        written.inspect_err(|error| self.note_error(error)).is_ok()
    }

    /// Changes another session's record, without running its reducer. False if it has none.
    fn amend(&self, id: RecordId, change: fn(&mut Record)) -> bool {
        let Some(Locked { mut file, mut record, .. }) = self.lock_stored(id) else { return false };
        change(&mut record);
        self.store(file.as_mut(), &record)
    }

    /// Ask under the record's lock. A rival that comes later then waits for that lock, in [`Self::tell_rivals`].
    fn is_only_claimant(&self, record: &Record) -> bool {
        record.pane.is_some_and(|pane| self.claimants(Place::Pane(pane)) == [record.id()])
    }

    /// The sessions that run in the panes which this one has a claim to are no longer alone.
    /// False if there are none.
    fn tell_rivals(&self, record: &Record) -> bool {
        let places = record.facts().places();
        let mut rivals = self.ids();
        rivals.retain(|id| *id != record.id() && id.pane.is_some_and(|it| places.contains(&Place::Pane(it))));
        for &id in &rivals {
            self.amend(id, |rival| rival.is_alone = false);
        }
        !rivals.is_empty()
    }

    /// A new session ends what scripts had set in its pane, and may hide another session.
    pub(super) fn publish_new(&self, before: &Record, record: &Record) -> Result<()> {
        let (true, Some(pane)) = (self.tell_rivals(record), record.pane) else {
            return self.publish_change(before, record);
        };
        let scripts = RecordId::of_scripts(pane);
        if record.owner.role != Role::Scripts && self.amend(scripts, |scripts| scripts.has_left = true) {
            self.watcher_pipe().inspect(|pipe| pipe.send(&Message::Changed(scripts)));
        }
        self.publish(Place::Pane(pane), Some(record), record.delivery)
    }
}

/// The watcher reads the variables that the owner was started with. These are the ones that were added since.
fn send_environment(pipe: &WakePipe, record: &Record) {
    pipe.send(&Message::ForgetVariables(record.id()));
    let at_start = process::environment(record.owner.process.pid);
    for (name, value) in env::vars_os() {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        if process::variable(&at_start, &name) != Some(&value) {
            pipe.send(&Message::Variable(record.id(), name.into(), value.into()));
        }
    }
}
