//! The far side of the relay: reporting the most urgent session to a terminal that leads to another tmux.

use std::cmp::Reverse;
use std::time::Duration;

use anyhow::Result;

use super::state::{RETRY_INTERVAL, Task, Watcher};
use crate::agent::Mode;
use crate::badge::entry;
use crate::badge::record::Record;
use crate::badge::relay::{self, MOST_HOPS, Outlet, Report};
use crate::state::Badge;
use crate::system::{self, process};
use crate::tmux::titles::{self, TitledPane};

impl Watcher<'_> {
    /// Each client that runs in a pane of another tmux is an outlet.
    pub(super) fn find_outlets(&mut self, panes: &[TitledPane]) -> Result<()> {
        let mut clients = titles::terminals(&self.registry.server)?;
        clients.retain(|client| panes.iter().all(|pane| pane.tty != client.tty));
        self.outlets.retain(|pid, _| clients.iter().any(|client| client.pid == *pid));
        for client in clients {
            if self.outlets.contains_key(&client.pid) {
                continue;
            }
            let environment = process::environment(client.pid);
            let variable = |name: &str| match name {
                "TERM" => Some(client.name.clone()),
                _ => process::variable(&environment, name).map(String::from),
            };
            if relay::leads_to_tmux(variable)
                && let Ok(terminal) = system::terminal::open(client.tty.as_ref())
            {
                self.outlets.insert(client.pid, Outlet::new(terminal));
                self.schedule(Task::Forward, Duration::ZERO);
            }
        }
        Ok(())
    }

    pub(super) fn forward(&mut self) -> Result<()> {
        if self.outlets.is_empty() {
            return Ok(());
        }
        let records = self.records_to_forward()?;
        // The newest of equals is reported, so that a second question is news too.
        let rank = |record: &&Record| {
            let has_no_answer = record.verdict.unseen_answer.is_none();
            (record.badge().is_none(), record.badge(), has_no_answer, record.hops(), Reverse(record.since))
        };
        let first = records.iter().min_by_key(rank);
        let report = first.map(|first| self.report_of(first, &records));
        let folder = first.and_then(|first| first.conversation.cwd.as_deref());
        let mut are_all_sent = true;
        for outlet in self.outlets.values_mut() {
            are_all_sent &= outlet.send(report.as_ref(), folder);
        }
        if !are_all_sent {
            self.schedule(Task::Forward, RETRY_INTERVAL);
        }
        Ok(())
    }

    fn records_to_forward(&self) -> Result<Vec<Record>> {
        if self.registry.is_terminal {
            return Ok(self.registry.records());
        }
        // A server that is ending lists nothing.
        let entries = match entry::list(&self.registry.server) {
            Err(error) if crate::tmux::is_timeout(&error) => return Err(error),
            entries => entries.unwrap_or_default(),
        };
        // The outer server follows the background sessions of its own machine itself.
        let is_forwarded = |entry: &entry::Entry, record: &Record| {
            record.hops() < MOST_HOPS && (entry.window.is_some() || record.mode() != Some(Mode::Background))
        };
        Ok(entries
            .iter()
            .filter_map(|entry| entry.record.clone().filter(|it| is_forwarded(entry, it)))
            .collect())
    }

    fn report_of(&self, first: &Record, all: &[Record]) -> Report {
        let at_work = all.iter().filter_map(Record::badge).filter(|badge| !badge.needs_you());
        let told = self.sessions.get(&first.id()).and_then(|followed| followed.told);
        let is_told_here = told == Some((first.since, first.verdict.unseen_answer));
        Report {
            state: first.badge(),
            behind: if first.badge() == Some(Badge::Done) { at_work.min() } else { None },
            since: first.since,
            answer: first.verdict.unseen_answer.map(|ended| ended.0.unsigned_abs()),
            agent: first.agent_name().map(String::from),
            host: first.host().map_or_else(relay::this_host, String::from),
            hops: first.hops() + u32::from(!self.registry.is_terminal),
            is_told: is_told_here || first.relayed().is_some_and(|relayed| relayed.has_been_told()),
        }
    }
}
