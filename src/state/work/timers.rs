//! What the passing of time does to the work. A turn is over only once nothing has followed it for a while.

use std::time::Duration;

use super::data::{Reading, Work};
use crate::state::background::{Tasks, WakeupKind};
use crate::state::event::Activity::{Asking, Busy, Idle, InDialog, Parked, Shell};
use crate::state::phase::{Ending, Phase, StopProgress};
use crate::state::time::Moment;
use crate::state::tuning::{
    BRIEF_WORK, REST, REST_WHEN_MORE_IS_LIKELY, REST_WITH_TEAMMATES, SIGNAL_SKEW, UNCONFIRMED_TURN,
};

enum Timer {
    BeginLocalWork,
    ComeToRest,
    DropEndedTasks,
    ExpireWakeups,
}

impl Work {
    pub fn advance(&mut self, now: Moment) {
        while let Some((due, timer)) = self.next_timer() {
            match timer {
                _ if due > now => return,
                Timer::BeginLocalWork => self.begin_local_work(),
                Timer::ComeToRest => self.come_to_rest(now),
                Timer::DropEndedTasks => self.background.tasks = self.surviving_tasks(),
                Timer::ExpireWakeups => self.background.expire_wakeups(now),
            }
        }
    }

    pub(super) fn timer_due(&self) -> Option<Moment> {
        self.next_timer().map(|(due, _)| due)
    }

    fn next_timer(&self) -> Option<(Moment, Timer)> {
        let rest_due = match (self.phase, self.reading) {
            (Phase::Resting, _) => return self.timer_at_rest(),
            (_, Some(reading)) => self.rest_due_by_status(reading),
            // With no status, the events alone decide.
            (Phase::Running { .. } | Phase::Compacting { .. }, None) => None,
            (Phase::Stopping { since, progress: StopProgress::Answered }, None) => {
                Some(since + UNCONFIRMED_TURN)
            }
            (Phase::Stopping { progress: StopProgress::HooksRunning, .. }, None) if self.has_transcript => {
                None
            }
            (Phase::Stopping { since, .. } | Phase::LocalWork { since }, None) => Some(since),
        };
        rest_due.map(|due| (due, Timer::ComeToRest))
    }

    fn timer_at_rest(&self) -> Option<(Moment, Timer)> {
        let expiry = self.background.next_expiry().map(|due| (due, Timer::ExpireWakeups));
        let Some(Reading { status, since }) = self.reading else { return expiry };
        let is_busy_since_last_turn =
            self.latest_event.is_none_or(|latest| latest < since || self.times.began.is_none());
        let is_unexplained = is_busy_since_last_turn && !self.background.tasks.can_keep_status_busy();
        match status.activity {
            Busy if is_unexplained => Some((since + BRIEF_WORK, Timer::BeginLocalWork)),
            Idle | Shell if self.surviving_tasks() != self.background.tasks => {
                Some((since + self.rest(), Timer::DropEndedTasks))
            }
            // Wake-ups wait for a dialog to close.
            InDialog => None,
            _ => expiry,
        }
    }

    fn rest_due_by_status(&self, reading: Reading) -> Option<Moment> {
        let rested = reading.since + self.rest();
        match (self.phase, reading.status.activity) {
            (Phase::Running { since } | Phase::Compacting { since }, Idle | Shell) => {
                if reading.since > since {
                    // The event that says how it ended is probably on its way.
                    Some(rested.max(reading.since + SIGNAL_SKEW))
                } else {
                    Some(since + UNCONFIRMED_TURN)
                }
            }
            (Phase::LocalWork { .. } | Phase::Stopping { .. }, Idle | Shell | InDialog) => Some(rested),
            (Phase::Stopping { since, progress }, Busy | Asking) => self.rest_due_while_busy(since, progress),
            _ => None,
        }
    }

    /// Subagents keep the status busy whatever becomes of the turn, so it cannot say when the turn is over.
    fn rest_due_while_busy(&self, since: Moment, progress: StopProgress) -> Option<Moment> {
        let tasks = self.background.tasks;
        let has_finished = self.turn.ending == Some(Ending::Finished);
        if has_finished && !tasks.can_keep_status_busy() && self.subagents_at_work.is_empty() {
            return None;
        }
        match (progress, self.has_transcript) {
            (_, false) if self.turn.has_queue => None,
            (StopProgress::Closed, true) if self.turn.has_queue => Some(since + REST_WHEN_MORE_IS_LIKELY),
            (_, false) | (StopProgress::Closed, true) => Some(since + SIGNAL_SKEW),
            // While there are teammates and no hooks, the transcript does not say that a turn is closed.
            (StopProgress::Answered, true) if tasks.teammates > 0 => Some(since + REST_WITH_TEAMMATES),
            (StopProgress::Answered | StopProgress::HooksRunning, true) => None,
        }
    }

    /// How long nothing has to happen before the work counts as over.
    fn rest(&self) -> Duration {
        let has_task_ended = self.surviving_tasks().running() < self.background.tasks.running();
        if self.background.tasks.teammates > 0 {
            REST_WITH_TEAMMATES
        } else if self.turn.has_queue || has_task_ended {
            REST_WHEN_MORE_IS_LIKELY
        } else {
            REST
        }
    }

    /// The tasks that can be alive, given what the status says between two turns.
    fn surviving_tasks(&self) -> Tasks {
        let tasks = self.background.tasks;
        match self.activity() {
            Some(Idle) => Tasks::default(),
            Some(Shell) => Tasks { shells: tasks.shells.max(1), ..Tasks::default() },
            // Busy between turns means that a subagent works, unless idle teammates explain it.
            Some(Busy | Asking) if tasks.teammates == 0 || !self.subagents_at_work.is_empty() => {
                Tasks { subagents: tasks.subagents.max(1), ..tasks }
            }
            Some(Busy | Asking | InDialog | Parked) | None => tasks,
        }
    }

    fn begin_local_work(&mut self) {
        let since = self.reading.map(|reading| reading.since).unwrap_or_default();
        self.begin(Phase::LocalWork { since }, since);
    }

    fn come_to_rest(&mut self, now: Moment) {
        if matches!(self.phase, Phase::Running { .. }) {
            self.turn.ending = Some(Ending::Interrupted);
        }
        if self.turn.ending != Some(Ending::Finished) {
            // Such a turn leaves no list of wake-ups. What was due has fired.
            self.background.pass_wakeups(|wakeup| {
                wakeup.kind != WakeupKind::Retry && wakeup.at.is_some_and(|at| at <= now)
            });
        }
        self.background.tasks = self.surviving_tasks();
        self.turn.has_queue = false;
        self.phase = Phase::Resting;
    }
}
