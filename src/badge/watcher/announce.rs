//! Having a change announced, without waiting for the programs that do so.

use std::process::Child;
use std::time::Duration;

use anyhow::Result;

use super::notification::Notification;
use super::state::{Task, Watcher};
use crate::badge::record::{NOTIFY_DELAY, Record};
use crate::badge::record_id::RecordId;
use crate::state::Badge;
use crate::system::{self, process};
use crate::tmux;

/// Any program can print reports, so each pane may cause this many notifications at once, then one in each interval.
const RELAYED_BURST: u32 = 10;
const RELAYED_INTERVAL: Duration = Duration::from_secs(10);

impl Watcher {
    /// Sends the notification that is due, unless its state has passed.
    pub(super) fn announce(&mut self, record: &Record) -> Result<()> {
        let unsent = self.sessions.entry(record.id()).or_default().unsent.take();
        let Some((since, states)) = unsent.filter(|(since, _)| *since == record.since) else { return Ok(()) };
        let sent = self.send_notification(record, states.clone());
        if sent.as_ref().is_err_and(tmux::is_timeout) {
            self.sessions.entry(record.id()).or_default().unsent = Some((since, states));
        }
        sent
    }

    fn send_notification(&mut self, record: &Record, states: Vec<Badge>) -> Result<()> {
        let is_shown_in = |place| self.registry.shown_in(place).iter().any(|shown| shown.id() == record.id());
        if states.is_empty()
            || self.registry.is_terminal
            || !record.facts().places().into_iter().any(is_shown_in)
        {
            return Ok(());
        }
        if let Some((relayed, pane)) = record.relayed().zip(record.pane) {
            let limit = self.listening.notifications.entry(pane).or_default();
            if relayed.was_notified() || !limit.allows(system::moment(), RELAYED_INTERVAL, RELAYED_BURST) {
                return Ok(());
            }
        }
        let at_start = process::environment(record.owner.process.pid);
        let at_start = at_start.iter().filter_map(|pair| pair.split_once('='));
        let added = self.sessions.get(&record.id()).into_iter().flat_map(|followed| &followed.variables);
        let pairs = at_start.chain(added.map(|(name, value)| (name.as_str(), value.as_str())));
        let environment = pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        let followed = self.sessions.entry(record.id()).or_default();
        let notification = Notification {
            registry: &self.registry,
            record,
            states,
            environment,
            programs: &mut self.programs,
            claim: &mut followed.claim,
        };
        if (self.notify)(notification)? {
            followed.last_notified = Some((record.since, record.verdict.unseen_answer));
        }
        if followed.claim.is_some() {
            self.schedule(Task::ReleaseClaim(record.id()), NOTIFY_DELAY);
        }
        self.schedule(Task::Reap, Duration::ZERO);
        self.schedule(Task::Forward, Duration::ZERO);
        Ok(())
    }

    pub(super) fn reap(&mut self) -> Result<()> {
        self.programs.retain_mut(|program| matches!(program.try_wait(), Ok(None)));
        let pids: Vec<u32> = self.programs.iter().map(Child::id).collect();
        self.watch(Task::Reap, &[], &pids);
        Ok(())
    }

    pub(super) fn release_claim(&mut self, id: RecordId) -> Result<()> {
        if let Some(followed) = self.sessions.get_mut(&id) {
            followed.claim = None;
        }
        Ok(())
    }
}
