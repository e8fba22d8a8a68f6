//! A session that is known only from reports. The far side never learns what the user has seen, so that is kept here.

use serde::{Deserialize, Serialize};

use super::report::Report;
use crate::agent::Feed;
use crate::state::{Action, Badge, Input, Moment, Reason, Verdict};

/// An inner tmux goes back to an earlier event when a more urgent one is over. This many are recognised.
const REMEMBERED: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Relayed {
    pub report: Report,
    /// Whether the report is about something that an earlier one has told.
    is_repeat: bool,
    events: Vec<(u64, Option<u64>)>,
    seen_answers: Vec<u64>,
    /// The latest answer, and when it arrived.
    answer: Option<(u64, Moment)>,
}

impl Relayed {
    /// Returns whether the report is about a new event.
    pub fn take(&mut self, report: Report, feed: &mut Feed) -> bool {
        let event = (report.since, report.answer);
        let is_same_event =
            (self.report.state, (self.report.since, self.report.answer)) == (report.state, event);
        let is_new = !self.events.contains(&event);
        if is_new || !is_same_event || report.behind != self.report.behind {
            // `done` is laid over this by `amend`, for as long as its answer is unseen.
            feed.action(Action::Set(if report.state == Some(Badge::Done) {
                report.behind
            } else {
                report.state
            }));
            self.is_repeat = !is_new && !is_same_event;
        }
        if is_new {
            remember(&mut self.events, event);
        }
        if let Some(id) = report.answer.filter(|id| self.answer.is_none_or(|(known, _)| known != *id)) {
            self.answer = Some((id, feed.now));
        }
        self.report = report;
        is_new
    }

    /// Call it with the inputs of each step of the reducer.
    pub fn notice_looks(&mut self, inputs: &[Input], before: Verdict) {
        let is_look = |input: &Input| match input {
            Input::Action(Action::Look) => before.reason != Reason::Snoozed,
            Input::Action(Action::Hide { until: None }) => true,
            _ => false,
        };
        if let Some(id) = self.report.answer.filter(|_| inputs.iter().any(is_look)) {
            remember(&mut self.seen_answers, id);
        }
    }

    /// Adds the unseen answer to what the reducer has concluded.
    pub fn amend(&self, verdict: Verdict) -> Verdict {
        let is_unseen = |id: &u64| self.report.answer == Some(*id) && !self.seen_answers.contains(id);
        let Some((_, arrived)) = self.answer.filter(|(id, _)| is_unseen(id)) else { return verdict };
        if verdict.reason == Reason::Snoozed || verdict.badge().is_some_and(Badge::needs_you) {
            return verdict;
        }
        let reason = if self.report.state == Some(Badge::Done) { Reason::Finished } else { verdict.reason };
        Verdict { reason, unseen_answer: Some(arrived), awaits_look: true, ..verdict }
    }

    pub fn was_notified(&self) -> bool {
        self.is_repeat || self.report.was_notified
    }
}

fn remember<Item: PartialEq>(list: &mut Vec<Item>, item: Item) {
    list.retain(|known| *known != item);
    list.insert(0, item);
    list.truncate(REMEMBERED);
}
