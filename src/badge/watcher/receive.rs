//! The near side of the relay: a report in a pane becomes a record, which lasts as long as the program that brought it.

use anyhow::Result;

use super::state::Watcher;
use crate::badge::placement::{Claim, Place};
use crate::badge::record::{Owner, Record, Role};
use crate::badge::relay::Report;
use crate::system::process::{self, Process};
use crate::tmux::states;
use crate::tmux::titles::TitledPane;

impl Watcher {
    /// tmux keeps a path after its program has ended, so only a change of it counts.
    pub(super) fn take_reports(&mut self, panes: &[TitledPane]) -> Result<()> {
        let is_first_reading = self.listening.paths.is_none();
        let mut known = self.listening.paths.take().unwrap_or_default();
        known.retain(|id, _| panes.iter().any(|pane| pane.id == *id));
        self.listening.notifications.retain(|id, _| known.contains_key(id));
        let mut outcome = Ok(());
        for pane in panes {
            let earlier = known.insert(pane.id, pane.report.clone()).unwrap_or_default();
            if earlier != pane.report {
                let taken = self.take_report(pane, is_first_reading);
                if taken.is_err() {
                    known.insert(pane.id, earlier);
                    outcome = taken;
                }
            }
        }
        self.listening.paths = Some(known);
        outcome
    }

    fn take_report(&self, pane: &TitledPane, may_be_old: bool) -> Result<()> {
        let registry = &self.registry;
        let (relayed, local): (Vec<Record>, Vec<Record>) = registry
            .shown_in(Place::Pane(pane.id))
            .into_iter()
            .partition(|record| record.relayed().is_some());
        // An agent that we follow ourselves can report too, from a sandbox that shares our process ids.
        let has_local_agent = local.iter().any(|record| record.facts().claim == Claim::Interactive);
        let report = if has_local_agent { None } else { Report::parse(&pane.report) };
        let earlier = relayed.into_iter().next();

        let mut current = earlier.clone().filter(|record| !record.owner.has_ended());
        // At the first reading, a report that is older than the program is a leftover. If the sender's clock is
        // behind, the badge then waits for the next report.
        if let Some(report) = &report
            && current.as_ref().is_none_or(|record| !process::is_in_foreground(record.owner.process.pid))
            && let Some(program) = process::foreground_program(pane.pid)
            && (!may_be_old || program.started <= report.since / 1000 + 1)
        {
            current = self.record_for_reports(pane, program)?;
        }
        let current = current.zip(report);
        if let Some(earlier) =
            earlier.filter(|it| current.as_ref().is_none_or(|(now, _)| now.id() != it.id()))
        {
            registry.update(earlier, |record, _| record.has_left = true)?;
        }
        let Some((record, report)) = current else { return Ok(()) };
        registry.update(record, |record, feed| record.take_report(report, feed))
    }

    /// `None` if the program has a record of another kind, as `claude-status run` does.
    fn record_for_reports(&self, pane: &TitledPane, program: Process) -> Result<Option<Record>> {
        let registry = &self.registry;
        let Some(mut facts) = states::facts(&registry.server, registry.server_pid, Some(pane.id))? else {
            return Ok(None);
        };
        // The local pane's folder and badge are not the remote session's.
        facts.cwd = None;
        facts.badge = None;
        let record =
            registry.record_in(Some(pane.id), Owner::new(program, Role::Relayed(Box::default())), facts);
        let is_taken = registry.read(record.id()).is_some_and(|stored| stored.relayed().is_none());
        Ok((!is_taken).then_some(record))
    }
}
