//! The status file says when: a turn is over only once it agrees, and has rested.

use super::{BLIP, Ending, Reading, SKEW, Session, Turn, UNCONFIRMED_DIALOG};
use crate::state::{Activity, Aftermath, Background, Millis, Status};

/// Between two turns the status dips to idle for some 10 ms. A rest this long is a real one.
const REST: Millis = 60;
/// The same, when a queued prompt or a task's report makes another turn likely.
const REST_WHEN_MORE_IS_DUE: Millis = 400;
/// Claude Code looks for its teammates' reports once a second.
const REST_WITH_TEAMMATES: Millis = 1_200;
/// How long a turn that a hook announced stands without the status agreeing.
const UNCONFIRMED_TURN: Millis = 2_000;

/// What the passing of time can do.
enum Step {
    OpenTurn,
    CloseTurn,
    DropEndedTasks(Activity),
    DropWakeup,
}

impl Session {
    /// Takes in the status file, or its absence, and lets time pass.
    pub fn observe(&mut self, status: Option<Status>, now: Millis) {
        if status != self.reading.map(|reading| reading.status) {
            let before = self.activity();
            self.reading = status.map(|status| Reading { status, since: now, newer_than_turn: true });
            if let (Some(before), Some(after)) = (before, self.activity()) {
                self.follow_status(before, after, now);
            }
        }
        self.advance(now);
    }

    pub fn observe_aftermath(&mut self, aftermath: Aftermath, now: Millis) {
        // The queue empties a moment before its turn begins.
        let is_more_queued = aftermath.is_more_queued || self.aftermath.is_more_queued;
        self.aftermath = Aftermath { is_more_queued, ..aftermath };
        self.queued &= aftermath.queue_emptied <= self.moments.prompted;
        let last_hook = match self.turn {
            Turn::Running { since } => Some(since),
            _ => self.moments.ended.filter(|_| self.ending == Some(Ending::Finished)),
        };
        if last_hook.is_some() && aftermath.cut_short >= last_hook {
            self.end_turn(self.prompt.turn.clone(), Ending::Interrupted, now);
        }
    }

    /// The next moment at which the badge can change with no new evidence.
    pub fn deadline(&self, now: Millis) -> Option<Millis> {
        let unconfirmed = self.dialogs.iter().map(|(_, since)| since + UNCONFIRMED_DIALOG);
        let step = self.next_step().map(|(due, _)| due);
        unconfirmed.chain(step).chain(self.unexplained_dialog_from()).filter(|due| *due > now).min()
    }

    /// If it is only a local command, such as a queued `/compact`, the last turn's ending still stands after it.
    fn open_unannounced_turn(&mut self, now: Millis) {
        self.queued = false;
        self.begin(Turn::Unannounced, now);
    }

    fn follow_status(&mut self, before: Activity, after: Activity, now: Millis) {
        self.forced = None;
        if before == Activity::Asking && after != Activity::Asking {
            self.dialogs.clear();
        }
        if matches!(after, Activity::Idle | Activity::Shell) {
            self.agents_at_work.clear();
        }
        if before == Activity::InDialog {
            self.background.postpone_wakeups_to(now);
        }
        let has_rested = matches!(before, Activity::Busy | Activity::Shell | Activity::Idle);
        match (after, self.turn) {
            (Activity::Parked, _) => self.reset(Background::default()),
            (Activity::Busy, Turn::Closing { .. }) if has_rested => self.open_unannounced_turn(now),
            _ => {}
        }
    }

    pub(super) fn advance(&mut self, now: Millis) {
        while let Some((_, step)) = self.next_step().filter(|(due, _)| *due <= now) {
            self.take(step, now);
        }
    }

    fn next_step(&self) -> Option<(Millis, Step)> {
        use Activity::{Asking, Busy, Idle, InDialog, Shell};
        let expiry = || self.background.expiry().map(|due| (due, Step::DropWakeup));
        let Some(Reading { status: Status { activity, .. }, since: read_at, newer_than_turn }) = self.reading
        else {
            return match self.turn {
                Turn::Over => expiry(),
                Turn::Running { .. } => None,
                Turn::Unannounced | Turn::Closing { .. } => Some((0, Step::CloseTurn)),
            };
        };
        let tasks = self.background.tasks;
        let rested = read_at + self.rest(activity);
        match (self.turn, activity) {
            (Turn::Running { .. }, Idle | Shell) if newer_than_turn => {
                Some((rested.max(read_at + SKEW), Step::CloseTurn))
            }
            (Turn::Running { since }, Idle | Shell) => Some((since + UNCONFIRMED_TURN, Step::CloseTurn)),
            (Turn::Unannounced | Turn::Closing { .. }, Idle | Shell | InDialog) => {
                Some((rested, Step::CloseTurn))
            }
            // Background agents keep the status busy. With none, a finished turn has been made to go on.
            (Turn::Closing { since }, Busy | Asking)
                if !self.queued && (tasks.explain_busy() || self.ending != Some(Ending::Finished)) =>
            {
                Some((since + SKEW, Step::CloseTurn))
            }
            (Turn::Over, Busy) if newer_than_turn && !tasks.explain_busy() => {
                Some((read_at + BLIP, Step::OpenTurn))
            }
            (Turn::Over, Idle | Shell) if tasks.left_by(activity) != tasks => {
                Some((rested, Step::DropEndedTasks(activity)))
            }
            // Wake-ups wait for a dialog to close.
            (Turn::Over, InDialog) => None,
            (Turn::Over, _) => expiry(),
            _ => None,
        }
    }

    fn rest(&self, activity: Activity) -> Millis {
        let tasks = self.background.tasks;
        let task_has_ended = tasks.left_by(activity).running() < tasks.running();
        let Aftermath { is_more_queued, is_stop_blocked, .. } = self.aftermath;
        if tasks.teammates > 0 {
            REST_WITH_TEAMMATES
        } else if self.queued || is_more_queued || is_stop_blocked || task_has_ended {
            REST_WHEN_MORE_IS_DUE
        } else {
            REST
        }
    }

    fn take(&mut self, step: Step, now: Millis) {
        match step {
            Step::OpenTurn => self.open_unannounced_turn(now),
            Step::CloseTurn => {
                if matches!(self.turn, Turn::Running { .. }) {
                    self.ending = Some(Ending::Interrupted);
                }
                if self.ending != Some(Ending::Finished) {
                    self.background.pass_wakeups(now);
                }
                if let Some(activity) = self.activity() {
                    self.background.tasks = self.background.tasks.left_by(activity);
                }
                (self.turn, self.queued) = (Turn::Over, false);
            }
            Step::DropEndedTasks(activity) => self.background.tasks = self.background.tasks.left_by(activity),
            Step::DropWakeup => {
                self.background.drop_next_wakeup();
                self.unseen = false;
            }
        }
    }
}
