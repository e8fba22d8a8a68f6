use std::time::Duration;
use std::{process, thread};

use super::watcher::NEWS_DELAY;
use super::{Owner, Pane, Role, Sender};
use crate::state::{Badge, Event};
use crate::system::process::Process;

/// A command's hold on its pane's badge. While it lasts, a `claude -p` that the command runs leaves the badge alone.
/// Outside tmux, or in a pane that a Claude owns, it does nothing. A badge is never worth failing a command for.
pub struct Job(Option<Pane>);

impl Job {
    pub fn start() -> Self {
        let job = Self(Pane::current());
        job.show(Badge::Running);
        job
    }

    pub fn show(&self, badge: Badge) {
        let Some(pane) = &self.0 else { return };
        pane.report(Sender::Job, Event::Forced(Some(badge))).unwrap_or_else(|error| pane.note_error(&error));
    }

    /// Leaves a badge that outlives the command.
    pub fn finish(self, badge: Option<Badge>) {
        let Some(pane) = &self.0 else { return };
        let handed_over = pane.update(Sender::Job, |record, now| {
            record.session.apply(Event::Forced(badge), now);
            if let Some(process) = record.pane_pid.and_then(Process::find) {
                record.owner = Owner { process, role: Role::Pane };
            }
        });
        handed_over.unwrap_or_else(|error| pane.note_error(&error));
        // As the pane's own command we take the badge with us, so it has to stand until it has been told.
        if pane.record().is_some_and(|record| record.is_news && record.pane_pid == Some(process::id())) {
            thread::sleep(Duration::from_millis(NEWS_DELAY * 3 / 2));
        }
    }
}
