//! All that is remembered about an agent's work, and the steps from one phase to another.

use serde::{Deserialize, Serialize};

use crate::state::background::{Background, WakeupKind};
use crate::state::dialogs::Dialogs;
use crate::state::event::{Activity, Dialog, Prompt, Status};
use crate::state::phase::{Ending, Phase, StopProgress};
use crate::state::time::{Clock, Millis, Moment};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub(super) phase: Phase,
    /// When this process took up the conversation. Its transcript may go back much further.
    pub(super) started: Option<Moment>,
    pub(super) turn: Turn,
    /// The id of the turn before, whose last hooks can arrive after the next has begun.
    pub(super) earlier_turn: Option<String>,
    /// When the latest event that moved the turn happened. One that happened before it is out of date.
    pub(super) latest_event: Option<Moment>,
    pub(super) times: TurnTimes,
    pub(super) dialogs: Dialogs,
    /// Since when a dialog has been open that the status does not show.
    pub(super) dialog_outside_status: Option<Moment>,
    pub(super) background: Background,
    /// When the wake-ups were last listed in full. What was scheduled before that is in the list, or is gone.
    pub(super) wakeups_listed: Option<Moment>,
    /// The subagents that have started and not ended since the status was last idle.
    pub(super) subagents_at_work: Vec<String>,
    pub(super) reading: Option<Reading>,
    pub(super) has_transcript: bool,
    pub(super) is_suspended: bool,
}

/// The turn that is in flight, or else the last one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Turn {
    pub prompt: Prompt,
    /// The dialog that its latest tool call would open.
    pub call: Option<Dialog>,
    /// Something waits in the queue, so another turn is likely to follow.
    pub has_queue: bool,
    /// `None` until it is known how the turn ends.
    pub ending: Option<Ending>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TurnTimes<Time = Moment> {
    /// When it last went to work from rest.
    pub began: Option<Time>,
    /// When a prompt that may be a person's was last submitted.
    pub prompted: Option<Time>,
    /// When a person last asked for something.
    pub requested: Option<Time>,
    /// When it last became known how a turn ends.
    pub ended: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Reading {
    pub status: Status,
    /// When it was first read.
    pub since: Moment,
}

impl TurnTimes {
    pub fn on_wall_clock(self, clock: Clock) -> TurnTimes<Millis> {
        let convert = |moment: Option<Moment>| moment.map(|moment| clock.wall_time(moment));
        TurnTimes {
            began: convert(self.began),
            prompted: convert(self.prompted),
            requested: convert(self.requested),
            ended: convert(self.ended),
        }
    }
}

impl Work {
    pub fn phase(&self) -> Phase {
        self.phase
    }

    pub fn in_turn(&self) -> bool {
        self.phase != Phase::Resting
    }

    /// No turn is in flight, and no subagent has yet to report.
    pub fn is_at_rest(&self) -> bool {
        !self.in_turn() && self.background.tasks.subagents == 0
    }

    /// How the last turn ended, or is about to. `None` before the first, and while anything runs.
    pub fn ending(&self) -> Option<&Ending> {
        match self.phase {
            Phase::Resting | Phase::Stopping { .. } => self.turn.ending.as_ref(),
            Phase::LocalWork { .. } | Phase::Compacting { .. } | Phase::Running { .. } => None,
        }
    }

    pub fn times(&self) -> TurnTimes {
        self.times
    }

    pub fn background(&self) -> &Background {
        &self.background
    }

    /// `None` while the agent gives no status.
    pub fn activity(&self) -> Option<Activity> {
        self.reading.map(|reading| reading.status.activity)
    }

    /// The subagents that were last heard of at a dialog.
    pub fn asking_subagents(&self) -> impl Iterator<Item = &str> {
        self.dialogs.all().filter_map(|dialog| dialog.subagent.as_deref())
    }

    /// Goes to work, on a turn or on something else.
    pub(super) fn begin(&mut self, phase: Phase, at: Moment) {
        if self.is_at_rest() {
            self.times.began = Some(at);
        }
        self.phase = phase;
    }

    pub(super) fn begin_turn(&mut self, prompt: Prompt, at: Moment) {
        self.begin(Phase::Running { since: at }, at);
        let earlier = std::mem::replace(&mut self.turn, Turn { prompt, ..Turn::default() });
        if self.turn.prompt.turn.is_some() {
            self.earlier_turn = earlier.prompt.turn.filter(|id| Some(id) != self.turn.prompt.turn.as_ref());
        }
        self.background.cancel_wakeups(WakeupKind::Retry);
    }

    pub(super) fn end_turn(&mut self, ending: Ending, progress: StopProgress, at: Moment) {
        self.begin(Phase::Stopping { since: at, progress }, at);
        self.turn.ending = Some(ending);
        self.turn.call = None;
        self.times.ended = Some(at);
    }

    /// Forgets the conversation, and keeps what belongs to the process.
    pub(super) fn start_conversation(&mut self, at: Moment) {
        self.started = Some(at);
        self.phase = Phase::Resting;
        self.turn = Turn::default();
        self.times = TurnTimes::default();
        self.close_dialogs(|_| true, at);
        self.background.cancel_wakeups(WakeupKind::Retry);
    }

    pub(super) fn close_dialogs(&mut self, is_picked: impl Fn(&Dialog) -> bool, at: Moment) {
        self.dialogs.close(is_picked, at, self.activity());
    }
}
