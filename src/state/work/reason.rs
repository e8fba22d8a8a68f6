//! The order of precedence within one session.

use super::data::Work;
use crate::state::background::WakeupKind;
use crate::state::event::{Activity, Dialog};
use crate::state::phase::{Ending, Phase};
use crate::state::time::Moment;
use crate::state::tuning::{BRIEF_WORK, SIGNAL_SKEW};
use crate::state::verdict::Reason;

impl Work {
    pub fn reason(&self, now: Moment) -> Reason {
        let has_failed = matches!(self.ending(), Some(Ending::Failed(_)));
        let goes_on = self.in_turn() && self.turn.has_queue;
        if self.activity() == Some(Activity::Parked) {
            Reason::Parked
        } else if let Some(dialog) = self.dialog(now) {
            if dialog.is_plan { Reason::PlanOpen } else { Reason::DialogOpen }
        } else if let Some((_, reason)) = self.unreported_dialog().filter(|(from, _)| *from <= now) {
            reason
        } else if has_failed && self.background.has_wakeup(WakeupKind::Retry) {
            Reason::RetryPending
        } else if has_failed && !goes_on {
            Reason::Failed
        } else {
            self.reason_by_phase()
        }
    }

    /// The most urgent of the open dialogs, if an event has said what it is about.
    pub fn dialog(&self, now: Moment) -> Option<&Dialog> {
        match self.dialogs.current(self.activity(), now) {
            None if self.activity() == Some(Activity::Asking) => self.turn.call.as_ref(),
            reported => reported,
        }
    }

    /// The next moment at which [`Self::reason`] can change with no new event.
    pub fn deadline(&self, now: Moment) -> Option<Moment> {
        let unreported = self.unreported_dialog().map(|(from, _)| from);
        self.dialogs.deadlines().chain(self.timer_due()).chain(unreported).filter(|due| *due > now).min()
    }

    /// Nothing tells when such a dialog is answered, so it stands until the user has been there.
    pub fn take_look(&mut self) {
        self.dialog_outside_status = None;
    }

    pub fn awaits_look(&self) -> bool {
        self.dialog_outside_status.is_some()
    }

    /// What shows when no dialog is open and nothing has failed, or the error has been dismissed.
    pub fn reason_by_phase(&self) -> Reason {
        let has_wakeups = !self.background.wakeups.is_empty();
        match self.phase {
            _ if self.is_suspended && (self.in_turn() || has_wakeups) => Reason::Suspended,
            Phase::Running { .. } => Reason::Running,
            Phase::Compacting { .. } => Reason::Compacting,
            Phase::LocalWork { .. } => Reason::LocalWork,
            Phase::Stopping { .. } => Reason::Stopping,
            Phase::Resting if self.background.tasks.running() > 0 => Reason::TasksRunning,
            Phase::Resting if has_wakeups => Reason::WakeupPending,
            Phase::Resting => match self.turn.ending {
                Some(Ending::Finished) => Reason::Finished,
                Some(Ending::Failed(_)) => Reason::Dismissed,
                Some(Ending::Interrupted) => Reason::Interrupted,
                None => Reason::NoTurnYet,
            },
        }
    }

    /// A dialog that no event has described, and from when it counts.
    fn unreported_dialog(&self) -> Option<(Moment, Reason)> {
        let reading = self.reading?;
        match (reading.status.activity, self.phase) {
            // An event may yet say that it is a plan.
            (Activity::Asking, _) => Some((reading.since + BRIEF_WORK, Reason::DialogOpen)),
            // The user's own dialog leaves a running turn busy, so this one is the agent's.
            (Activity::InDialog, Phase::Running { since }) if reading.since > since => {
                Some((reading.since + SIGNAL_SKEW, Reason::NoticeOpen))
            }
            _ => self.dialog_outside_status.map(|since| (since, Reason::NoticeOpen)),
        }
    }
}
