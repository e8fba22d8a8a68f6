//! How a hook, a job or a command changes a record: lock it, run the reducer, store it, publish, wake the watcher.

use std::env;
use std::os::unix::process::parent_id;

use anyhow::{Context, Result};

use super::locked_file::LockedFile;
use super::placement::Place;
use super::record::{Owner, Record, Role};
use super::record_id::RecordId;
use super::registry::Registry;
use super::sender::Ancestry;
use super::wake_pipe::{Message, WakePipe};
use crate::agent::{Feed, Hook, Meaning};
use crate::state::{Action, Event};
use crate::system::process::{self, Process};
use crate::tmux::PaneId;
use crate::tmux::states::{self, PaneFacts};

impl Registry {
    /// `pane` is the one that the hook's environment names, if any.
    pub fn take_hook(&self, pane: Option<PaneId>, hook: Hook) -> Result<()> {
        if *hook.meaning() == Meaning::Nothing {
            return Ok(());
        }
        let is_exit = *hook.meaning() == Meaning::Exit;
        let id = RecordId { pane, pid: hook.sender_pid().unwrap_or_else(parent_id) };
        let watcher = self.watcher_pipe();
        // A watcher removes the record of a process that ends, so its id cannot be an earlier process's.
        let is_current =
            |record: &Record| (watcher.is_some() && !record.has_left) || record.owner.process.is_alive();
        let (record, watcher) = match self.read(id).filter(is_current) {
            Some(record) => (record, watcher),
            None => match self.record_for_hook(pane, &hook)? {
                Some(record) => (record, None),
                None => return Ok(()),
            },
        };
        self.update(record, watcher, true, |record, feed| {
            record.has_left = is_exit;
            match (&mut record.owner.role, hook.meaning()) {
                (Role::Agent { adapter, .. }, _) => {
                    adapter.take_hook(hook, record.owner.process, &mut record.conversation, feed);
                }
                (_, Meaning::Event(event)) => feed.event(event.clone()),
                (_, Meaning::Exit | Meaning::Nothing) => feed.action(Action::Set(None)),
                (_, Meaning::ForAdapter) => {}
            }
        })
    }

    /// Applies an action to the sessions that a pane shows, or else to its scripts' badge.
    pub fn act_on_pane(&self, pane: PaneId, action: impl Fn(&Record) -> Option<Action>) -> Result<()> {
        let mut shown = self.shown_in(Place::Pane(pane));
        shown.retain(|record| !record.owner.has_ended());
        if shown.is_empty() {
            shown.extend(self.record_for_scripts(pane)?);
        }
        for record in shown {
            if let Some(action) = action(&record) {
                self.act(record, action)?;
            }
        }
        Ok(())
    }

    pub fn act(&self, record: Record, action: Action) -> Result<()> {
        // A script's notifications get that script's variables. An agent's get the agent's.
        let is_owners = record.owner.adapter().is_none() && matches!(action, Action::Set(_));
        self.update(record, None, is_owners, |_, feed| feed.action(action))
    }

    /// The record for this process, if it may have one: a job yields to an agent or job that is in the pane already.
    pub(super) fn record_for_job(&self, pane: PaneId) -> Result<Option<Record>> {
        let is_taken = |record: &Record| record.owner.role != Role::Scripts && !record.owner.has_ended();
        if self.shown_in(Place::Pane(pane)).iter().any(is_taken) {
            return Ok(None);
        }
        self.new_record(Some(pane), Ancestry::of(std::process::id(), self.server_pid), Role::Job)
    }

    pub(super) fn record_for_scripts(&self, pane: PaneId) -> Result<Option<Record>> {
        let Some(facts) = states::facts(&self.server, self.server_pid, Some(pane))? else { return Ok(None) };
        let owner = facts.pid.and_then(Process::find).map(|process| Owner::new(process, Role::Scripts));
        Ok(owner.map(|owner| self.record_in(Some(pane), owner, facts)))
    }

    /// A record that is not stored yet. `None` if the process is part of another session's work, or its pane is gone.
    pub(super) fn new_record(
        &self,
        named_pane: Option<PaneId>,
        ancestry: Option<Ancestry>,
        role: Role,
    ) -> Result<Option<Record>> {
        let ids = self.ids();
        let has_record = |pid| ids.contains(&RecordId { pane: named_pane, pid });
        let Some(ancestry) = ancestry.filter(|ancestry| !ancestry.is_nested(has_record)) else {
            return Ok(None);
        };
        if self.is_terminal {
            return Ok(Some(Record::new(Owner::new(ancestry.process(), role), None, None)));
        }
        let mut pane = named_pane;
        let mut facts = states::facts(&self.server, self.server_pid, pane)?;
        // A popup has no pane, but can inherit the variable that names one.
        if let Some(root) =
            ancestry.root_pid().filter(|root| facts.as_ref().and_then(|it| it.pid) != Some(*root))
        {
            pane = states::panes(&self.server)?.iter().find(|found| found.pid == root).map(|found| found.id);
            facts = states::facts(&self.server, self.server_pid, pane)?;
        }
        if pane.is_none() && !ancestry.is_under_server {
            return Ok(None);
        }
        Ok(facts.map(|facts| self.record_in(pane, Owner::new(ancestry.process(), role), facts)))
    }

    pub(super) fn record_in(&self, pane: Option<PaneId>, owner: Owner, facts: PaneFacts) -> Record {
        let mut record = Record::new(owner, pane, facts.trace_folder);
        record.pane_pid = if self.can_see_server() { facts.pid } else { None };
        record.conversation.cwd = facts.cwd;
        record.delivery = facts.delivery;
        // Its record may have been lost in the middle of its work. What is shown stays until there is better evidence.
        if facts.badge.is_some() && pane.is_some_and(|pane| self.shown_in(Place::Pane(pane)).is_empty()) {
            let mut feed = record.feed();
            feed.action(Action::Set(facts.badge));
            record.step(feed);
            record.take_notification();
        }
        record
    }

    /// `known` is the record as it was last read, or a new one. `is_owners` says that this process speaks for its owner.
    pub(super) fn update(
        &self,
        known: Record,
        watcher: Option<WakePipe>,
        is_owners: bool,
        change: impl FnOnce(&mut Record, &mut Feed),
    ) -> Result<()> {
        let mut file = self.lock(known.id(), true).ok();
        let stored = file.as_ref().and_then(|file| Record::decode(&file.read().ok()?));
        let stored = stored.filter(|stored| stored.owner.process == known.owner.process && !stored.is_over());
        let is_new = stored.is_none();
        let before = stored.unwrap_or(known);

        let mut record = before.clone();
        let mut feed = record.feed();
        change(&mut record, &mut feed);
        record.step(feed);
        let sends_environment =
            is_owners && (!record.has_sent_environment || record.owner.adapter().is_none());
        record.has_sent_environment |= sends_environment;
        let has_changed = is_new || record != before;
        if has_changed && !self.store(file.as_mut(), &record) {
            // Nothing can be left for the watcher to finish, so this event alone decides.
            let mut feed = record.feed();
            feed.event(Event::Status(None));
            record.step(feed);
        }
        drop(file);

        let published =
            if is_new { self.publish_new(&before, &record) } else { self.publish_change(&before, &record) };
        let is_watched = watcher.is_some();
        if self.folder().is_some() && (has_changed || !is_watched) {
            // A watcher that had no record a moment ago may be leaving, so a new record opens the pipe anew.
            let pipe = watcher.filter(|_| !is_new).or_else(|| self.watcher_pipe());
            let pipe = pipe.map_or_else(|| self.start_watcher(), Ok)?;
            if sends_environment {
                send_environment(&pipe, &record);
            }
            pipe.send(&Message::Changed(record.id()));
        }
        published
    }

    fn record_for_hook(&self, pane: Option<PaneId>, hook: &Hook) -> Result<Option<Record>> {
        let role = Role::Agent { adapter: Box::new(hook.new_adapter()), mode: hook.sender_mode() };
        let ancestry = Ancestry::of(hook.sender_pid().unwrap_or_else(parent_id), self.server_pid);
        match (hook.sender_pid(), ancestry) {
            (None, Some(ancestry)) => match (ancestry.skip_to_agent(), pane) {
                // Only shells stand behind this hook, and none of them will last.
                (None, Some(pane)) => self.record_for_scripts(pane),
                (ancestry, _) => self.new_record(pane, ancestry, role),
            },
            (_, ancestry) => self.new_record(pane, ancestry, role),
        }
    }

    fn store(&self, file: Option<&mut LockedFile>, record: &Record) -> bool {
        let Some(file) = file else { return false };
        let written = file.write(record.encode()).context("cannot write a session's record");
        written.inspect_err(|error| self.note_error(error)).is_ok()
    }

    /// A new session ends what scripts had set in its pane, and may hide another session.
    pub(super) fn publish_new(&self, before: &Record, record: &Record) -> Result<()> {
        let is_shared =
            |pane: &PaneId| self.ids().iter().any(|id| id.pane == Some(*pane) && *id != record.id());
        let Some(pane) = record.pane.filter(is_shared) else { return self.publish_change(before, record) };
        if record.owner.role != Role::Scripts
            && let Ok(mut file) = self.lock(RecordId::of_scripts(pane), false)
            && let Some(mut scripts) = file.read().ok().and_then(|bytes| Record::decode(&bytes))
        {
            scripts.has_left = true;
            self.store(Some(&mut file), &scripts);
            drop(file);
            self.watcher_pipe().inspect(|pipe| pipe.send(&Message::Changed(scripts.id())));
        }
        self.publish(Place::Pane(pane), Some(record), record.delivery)
    }
}

/// The watcher reads the variables that the owner was started with. These are the ones that were added since.
fn send_environment(pipe: &WakePipe, record: &Record) {
    let at_start = process::environment(record.owner.process.pid);
    for (name, value) in env::vars_os() {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        if process::variable(&at_start, &name) != Some(&value) {
            pipe.send(&Message::Variable(record.id(), name.into(), value.into()));
        }
    }
}
