//! The far side of the relay: reporting the most urgent session to a terminal that leads to another tmux.

use std::cmp::Reverse;
use std::time::Duration;

use anyhow::Result;

use super::state::{RETRY_INTERVAL, Task, Watcher};
use crate::agent::Mode;
use crate::badge::placement::{self, Place};
use crate::badge::record::Record;
use crate::badge::relay::{self, MOST_HOPS, Outlet, Report};
use crate::state::{Badge, Urgency};
use crate::system::{self, process};
use crate::tmux;
use crate::tmux::states::SPARES;
use crate::tmux::titles::{self, TitledPane};

impl Watcher {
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
        let has_answer = records.iter().any(|record| record.verdict.unseen_answer.is_some());
        // The newest of equals is reported, so that a second question is news too.
        let rank = |record: &&Record| {
            let gives_way = has_answer && record.verdict.urgency() == Urgency::SeenError;
            let has_no_answer = record.verdict.unseen_answer.is_none();
            (
                record.badge().is_none() || gives_way,
                record.badge(),
                has_no_answer,
                record.hops(),
                (Reverse(record.since), record.id()),
            )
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
        let records = self.registry.records();
        if self.registry.is_terminal {
            return Ok(records);
        }
        let mut forwarded = Vec::new();
        for (place, claimants) in placement::by_place(records, Record::facts) {
            for record in placement::shown_in(place, claimants, Record::facts) {
                // The outer server follows the background sessions of its own machine itself.
                let is_followed_outside = place == Place::Paneless && record.mode() == Some(Mode::Background);
                if record.hops() < MOST_HOPS && !is_followed_outside && !self.is_spare_at_dialog(&record)? {
                    forwarded.push(record);
                }
            }
        }
        Ok(forwarded)
    }

    /// A spare has had no turn. So tmux, whose answer is slow when it has many windows, is seldom asked.
    fn is_spare_at_dialog(&self, record: &Record) -> Result<bool> {
        let may_be_spare = record.is_asking() && record.session.times().began.is_none();
        let Some(pane) = record.pane.filter(|_| may_be_spare) else { return Ok(false) };
        let sessions =
            self.registry.server.list(&["list-panes", "-t", &pane.to_string()], ["#{session_name}"]);
        Ok(tmux::or_empty(sessions)?.iter().any(|[session]| session == SPARES))
    }

    fn report_of(&self, first: &Record, all: &[Record]) -> Report {
        let at_work = all.iter().filter_map(Record::badge).filter(|badge| !badge.needs_you());
        // A session at work can outrank one whose shells have outlived its answer, and that answer is still news.
        let answered = all.iter().filter(|record| record.verdict.unseen_answer.is_some());
        let news = match answered.max_by_key(|record| record.verdict.unseen_answer) {
            Some(answered) if !first.badge().is_some_and(Badge::needs_you) => answered,
            _ => first,
        };
        let last_notified = self.sessions.get(&news.id()).and_then(|followed| followed.last_notified);
        let was_notified_here = last_notified == Some((news.since, news.verdict.unseen_answer));
        Report {
            state: first.badge(),
            behind: if first.badge() == Some(Badge::Done) { at_work.min() } else { None },
            since: first.since,
            answer: news.verdict.unseen_answer.map(|ended| ended.0.unsigned_abs()),
            agent: first.agent_name().map(String::from),
            host: first.host().map_or_else(relay::this_host, String::from),
            hops: first.hops() + u32::from(!self.registry.is_terminal),
            was_notified: was_notified_here || news.relayed().is_some_and(|relayed| relayed.was_notified()),
        }
    }
}
