//! Finds or makes the record that a hook, a job or a command is about.

use std::os::unix::process::parent_id;

use anyhow::Result;

use super::placement::Place;
use super::record::{Owner, Record, Role};
use super::record_id::RecordId;
use super::registry::Registry;
use super::sender::Ancestry;
use super::update::Locked;
use crate::agent::{Hook, Meaning};
use crate::state::Action;
use crate::system::process::Process;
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
        let Some(locked) = self.lock_for_hook(id, &hook)? else { return Ok(()) };
        self.change(locked, true, |record, feed| {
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
        let is_from_owner = record.owner.adapter().is_none() && matches!(action, Action::Set(_));
        self.change(self.lock_or_create(record), is_from_owner, |_, feed| feed.action(action))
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
        let pane_root = facts.as_ref().and_then(|facts| facts.pid);
        if ancestry.root_pid().is_some_and(|root| pane_root != Some(root)) {
            pane = ancestry.pane(&self.server)?;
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

    /// `None` if the hook's sender gets no record.
    fn lock_for_hook(&self, id: RecordId, hook: &Hook) -> Result<Option<Locked>> {
        let stored = match self.lock_stored(id) {
            // With a live watcher, a record under this pid is this process's own, so /proc need not be read.
            Some(locked) if locked.watcher.is_some() && !locked.record.has_left => return Ok(Some(locked)),
            other => other.map(|locked| locked.record),
        };
        let known = match stored.filter(|record| record.owner.process.is_alive()) {
            Some(record) => Some(record),
            None => self.record_for_hook(id.pane, hook)?,
        };
        Ok(known.map(|record| self.lock_or_create(record)))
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
}
