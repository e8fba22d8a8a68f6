//! The reducer's one entry point.

use serde::{Deserialize, Serialize};

use super::attention::Attention;
use super::background::Background;
use super::event::{Action, Activity, Dialog, Event, Input};
use super::phase::{Ending, Phase};
use super::time::Moment;
use super::verdict::{Reason, Verdict};
use super::work::{TurnTimes, Work};

/// All that is known about one session. It does not know where, or whether, it is shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Session {
    work: Work,
    attention: Attention,
}

impl Session {
    /// Takes in all that has become known, and then lets time pass. With no inputs, it only lets time pass.
    pub fn step(&mut self, inputs: impl IntoIterator<Item = Input>, now: Moment) -> Verdict {
        let was_looping = self.work.reason(now) == Reason::WakeupPending;
        let ended_before = self.work.times().ended;
        let mut actions = Vec::new();
        for input in inputs {
            match input {
                Input::Event(at, event) => self.take_event(event, at),
                Input::Action(action) => actions.push(action),
            }
        }
        self.work.advance(now);
        let has_had_no_turn = self.work.times().ended == ended_before;
        if was_looping && has_had_no_turn && self.work.reason(now) == Reason::Finished {
            self.attention.take_end_of_loop(now);
        }
        self.attention.follow(&self.work, now);
        for action in actions {
            if action == Action::Look {
                self.work.take_look();
            }
            self.attention.apply(action, &self.work, now);
        }
        self.attention.verdict(&self.work, now)
    }

    pub fn phase(&self) -> Phase {
        self.work.phase()
    }

    pub fn in_turn(&self) -> bool {
        self.work.in_turn()
    }

    /// No turn is in flight, and no subagent has yet to report.
    pub fn is_at_rest(&self) -> bool {
        self.work.is_at_rest()
    }

    /// Whether a dialog waits for the user, also if its badge is hidden.
    pub fn is_asking(&self, now: Moment) -> bool {
        matches!(self.work.reason(now), Reason::DialogOpen | Reason::PlanOpen | Reason::NoticeOpen)
    }

    /// How the last turn ended, or is about to. `None` before the first, and while anything runs.
    pub fn ending(&self) -> Option<&Ending> {
        self.work.ending()
    }

    /// The most urgent of the open dialogs, if an event has said what it is about.
    pub fn dialog(&self, now: Moment) -> Option<&Dialog> {
        self.work.dialog(now)
    }

    /// The subagents that were last heard of at a dialog.
    pub fn asking_subagents(&self) -> impl Iterator<Item = &str> {
        self.work.asking_subagents()
    }

    pub fn background(&self) -> &Background {
        self.work.background()
    }

    /// `None` while the agent gives no status.
    pub fn activity(&self) -> Option<Activity> {
        self.work.activity()
    }

    pub fn times(&self) -> TurnTimes {
        self.work.times()
    }

    fn take_event(&mut self, event: Event, at: Moment) {
        if matches!(event, Event::Asked(_)) {
            self.attention.take_dialog();
        }
        if self.work.apply(event, at) {
            self.attention.take_news();
        }
    }
}
