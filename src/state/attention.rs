//! What the user, or a script, has done about a badge. It is a layer over the agent's work.

use serde::{Deserialize, Serialize};

use super::badge::Badge;
use super::event::Action;
use super::phase::Ending;
use super::time::Moment;
use super::verdict::{Reason, Verdict};
use super::work::Work;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Attention {
    /// The user knows the outcome of every turn that had ended by this moment.
    seen_until: Option<Moment>,
    /// The same for dismissed errors.
    dismissed_until: Option<Moment>,
    /// The end of the turn that answered a person's latest request.
    answered: Option<Moment>,
    is_marked_unread: bool,
    set_by_script: Option<SetByScript>,
    hidden: Option<Hidden>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct SetByScript {
    badge: Option<Badge>,
    at: Moment,
    is_seen: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Hidden {
    badge: Option<Badge>,
    /// `None` for a badge that is dismissed, and not snoozed.
    until: Option<Moment>,
}

impl Attention {
    pub fn apply(&mut self, action: Action, work: &Work, now: Moment) {
        match action {
            Action::Look if self.hidden.is_some() => {}
            Action::Look => self.take_look(work, now),
            Action::MarkUnread => {
                self.is_marked_unread = true;
                self.hidden = None;
                self.set_by_script.take_if(|set| set.badge.is_none());
            }
            Action::Hide { until } => {
                if until.is_none() {
                    self.take_look(work, now);
                    self.dismissed_until = Some(now);
                    self.set_by_script = None;
                }
                self.hidden = Some(Hidden { badge: self.reason(work, now).badge(), until });
            }
            Action::Set(badge) => {
                self.set_by_script = Some(SetByScript { badge, at: now, is_seen: false });
                self.hidden = None;
            }
            Action::Unset => self.set_by_script = None,
        }
    }

    /// The agent has done something new.
    pub fn take_news(&mut self) {
        self.set_by_script = None;
    }

    /// A second dialog is new, although its badge is the same as the first one's.
    pub fn take_dialog(&mut self) {
        self.hidden = None;
    }

    /// A loop that ends with no last round has nothing to show.
    pub fn take_end_of_loop(&mut self, now: Moment) {
        if self.unseen_answer().is_none() {
            self.seen_until = Some(now);
        }
    }

    /// Catches up with the work, after it has taken its events and its time.
    pub fn follow(&mut self, work: &Work, now: Moment) {
        let times = work.times();
        if times.requested.is_none() || times.requested > self.answered {
            self.answered = None;
        }
        let is_answer = work.is_at_rest()
            && work.ending() == Some(&Ending::Finished)
            && times.requested.is_some_and(|requested| Some(requested) <= times.ended);
        if is_answer && self.answered.is_none() {
            self.answered = times.ended;
        }
        if work.in_turn() && work.ending().is_none() {
            self.is_marked_unread = false;
        }
        let badge = self.reason(work, now).badge();
        self.hidden.take_if(|hidden| hidden.badge != badge || hidden.until.is_some_and(|until| until <= now));
    }

    pub fn verdict(&self, work: &Work, now: Moment) -> Verdict {
        let deadline = work.deadline(now);
        if let Some(Hidden { until, .. }) = self.hidden {
            let reason = if until.is_some() { Reason::Snoozed } else { Reason::Dismissed };
            return Verdict {
                reason,
                deadline: deadline.into_iter().chain(until).min(),
                ..Verdict::default()
            };
        }
        let reason = self.reason(work, now);
        let unseen_answer = match (reason, self.set_by_script) {
            (Reason::SetByScript(Some(Badge::Done)), Some(set)) => Some(set.at),
            (Reason::Finished | Reason::MarkedUnread, _) => Some(work.times().ended.unwrap_or_default()),
            (Reason::TasksRunning | Reason::WakeupPending, _) if work.is_at_rest() => self.unseen_answer(),
            _ => None,
        };
        let is_error_unseen = match (reason, self.set_by_script) {
            (Reason::SetByScript(Some(Badge::Error)), Some(set)) => !set.is_seen,
            (Reason::Failed, _) => !self.has_seen(work.times().ended),
            _ => false,
        };
        let awaits_look = unseen_answer.is_some() || is_error_unseen || work.awaits_look();
        Verdict { reason, unseen_answer, awaits_look, deadline }
    }

    fn reason(&self, work: &Work, now: Moment) -> Reason {
        if let Some(set) = self.set_by_script {
            return Reason::SetByScript(set.badge);
        }
        let ended = work.times().ended;
        let is_error_dismissed = self.dismissed_until.is_some() && ended <= self.dismissed_until;
        let reason = match work.reason(now) {
            Reason::Failed if is_error_dismissed => work.reason_by_phase(),
            reason => reason,
        };
        match reason {
            Reason::Finished | Reason::Interrupted | Reason::NoTurnYet | Reason::Dismissed
                if self.is_marked_unread =>
            {
                Reason::MarkedUnread
            }
            Reason::Finished if self.has_seen(ended) => Reason::Seen,
            reason => reason,
        }
    }

    fn take_look(&mut self, work: &Work, now: Moment) {
        self.is_marked_unread = false;
        // The outcome of a turn that is still ending has not been on show yet.
        if !work.in_turn() || matches!(work.ending(), Some(Ending::Failed(_))) {
            self.seen_until = Some(now);
        }
        self.set_by_script.take_if(|set| set.badge == Some(Badge::Done));
        if let Some(set) = &mut self.set_by_script {
            set.is_seen = true;
        }
    }

    fn unseen_answer(&self) -> Option<Moment> {
        self.answered.filter(|answered| !self.has_seen(Some(*answered)))
    }

    fn has_seen(&self, ended: Option<Moment>) -> bool {
        self.seen_until.is_some() && ended <= self.seen_until
    }
}
