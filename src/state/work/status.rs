//! What a change of the agent's status does at once. What it does after a while is in `timers`.

use super::data::{Reading, Work};
use crate::state::background::Background;
use crate::state::dialogs::Dialogs;
use crate::state::event::{Activity, Status};
use crate::state::phase::Phase;
use crate::state::time::Moment;

impl Work {
    /// Returns whether it has changed from one status to another.
    pub(super) fn take_status(&mut self, status: Option<Status>, at: Moment) -> bool {
        let before = self.reading.map(|reading| reading.status);
        if status == before {
            return false;
        }
        let (Some(reading), Some(after)) = (self.reading, status) else {
            self.reading = status.map(|status| Reading { status, since: at });
            return false;
        };
        let before = reading.status;
        let has_changed = (before.activity, before.stamp) != (after.activity, after.stamp);
        self.reading = Some(Reading { status: after, since: if has_changed { at } else { reading.since } });
        if has_changed {
            self.follow_activity(before.activity, after.activity, at);
        }
        let was_prompted = after.prompt_stamp.is_some() && after.prompt_stamp != before.prompt_stamp;
        let is_between_turns = matches!(self.phase, Phase::Resting | Phase::Stopping { .. });
        if was_prompted && is_between_turns && after.activity == Activity::Busy {
            self.begin(Phase::LocalWork { since: at }, at);
        }
        true
    }

    fn follow_activity(&mut self, before: Activity, after: Activity, at: Moment) {
        self.dialog_outside_status = None;
        if before == Activity::Asking && after != Activity::Asking {
            self.dialogs = Dialogs::default();
        }
        if before == Activity::InDialog {
            self.background.postpone_wakeups_to(at);
        }
        if matches!(after, Activity::Idle | Activity::Shell) {
            self.subagents_at_work.clear();
        }
        // Busy with a new stamp means that it was idle between our two readings.
        let has_rested = matches!(before, Activity::Busy | Activity::Shell | Activity::Idle);
        match (after, self.phase) {
            (Activity::Parked, _) => {
                self.start_conversation(at);
                self.background = Background::default();
            }
            (Activity::Busy, Phase::Stopping { .. }) if has_rested => {
                self.begin(Phase::LocalWork { since: at }, at);
            }
            _ => {}
        }
    }
}
