//! A command's hold on its pane's badge.

use std::{process, thread};

use anyhow::Result;

use super::pane::Pane;
use super::record::{NOTIFY_DELAY, Record};
use crate::state::{Action, Badge};

/// While it lasts, a `claude -p` that the command runs leaves the badge alone. Outside tmux, or in a pane that has an
/// agent, it does nothing. Its errors are only noted, because a badge is never worth failing a command for.
pub struct Job(Option<(Pane, Record)>);

impl Job {
    pub fn start() -> Self {
        let with_record = |pane: Pane| {
            let record = pane.registry().record_for_job(pane.id).inspect_err(|error| pane.note_error(error));
            Some((pane, record.ok()??))
        };
        let job = Self(Pane::current().and_then(with_record));
        job.show(Badge::Running);
        job
    }

    pub fn show(&self, badge: Badge) {
        let Some((pane, record)) = &self.0 else { return };
        let shown = pane.registry().act(record.clone(), Action::Set(Some(badge)));
        shown.unwrap_or_else(|error| pane.note_error(&error));
    }

    /// Leaves a badge that outlives the command.
    pub fn finish(self, badge: Option<Badge>) {
        let Some((pane, record)) = self.0 else { return };
        let is_panes_own_command = record.pane_pid == Some(process::id());
        hand_over(&pane, record, badge).unwrap_or_else(|error| pane.note_error(&error));
        // The pane closes when we end, so its badge has to stand until the notification has gone out.
        if is_panes_own_command && badge.is_some() {
            thread::sleep(NOTIFY_DELAY * 3 / 2);
        }
    }
}

/// The scripts' badge is set first, so that the pane shows nothing else in between.
fn hand_over(pane: &Pane, own: Record, badge: Option<Badge>) -> Result<()> {
    let registry = pane.registry();
    if let Some(scripts) = registry.record_for_scripts(pane.id)? {
        registry.act(scripts, Action::Set(badge))?;
    }
    registry.update(own, |record, _| record.has_left = true)
}
