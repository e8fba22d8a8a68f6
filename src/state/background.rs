//! What outlives a turn: tasks that still run, and wake-ups that will start another turn.

use serde::{Deserialize, Serialize};

use super::time::Moment;
use super::tuning::{RETRY_LATENESS, WAKEUP_LATENESS};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Background {
    pub tasks: Tasks,
    pub wakeups: Vec<Wakeup>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tasks {
    pub shells: usize,
    pub subagents: usize,
    /// They are listed even while idle, and those in panes of their own keep the status busy all along.
    pub teammates: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wakeup {
    pub id: String,
    pub kind: WakeupKind,
    /// When it is due next, if that is known.
    pub at: Option<Moment>,
    /// It is kept in a file, and so is missing from the lists that the process gives.
    pub is_durable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WakeupKind {
    Once,
    Recurring,
    /// The next round of a loop that the model paces itself. There is at most one, and Esc cancels it.
    SelfPaced,
    /// A failed turn will be tried again, as when a usage limit resets.
    Retry,
}

impl Tasks {
    pub fn running(self) -> usize {
        self.shells + self.subagents
    }

    /// Whether these could keep the status busy with no turn in flight.
    pub(super) fn can_keep_status_busy(self) -> bool {
        self.subagents + self.teammates > 0
    }
}

impl Wakeup {
    /// When to give it up, if no turn has come of it by then.
    fn expiry(&self) -> Option<Moment> {
        let lateness = if self.kind == WakeupKind::Retry { RETRY_LATENESS } else { WAKEUP_LATENESS };
        self.at.map(|at| at + lateness)
    }
}

impl Background {
    pub fn next_wakeup(&self) -> Option<Moment> {
        self.wakeups.iter().filter_map(|wakeup| wakeup.at).min()
    }

    pub(super) fn has_wakeup(&self, kind: WakeupKind) -> bool {
        self.wakeups.iter().any(|wakeup| wakeup.kind == kind)
    }

    pub(super) fn cancel_wakeups(&mut self, kind: WakeupKind) {
        self.wakeups.retain(|wakeup| wakeup.kind != kind);
    }

    pub(super) fn schedule(&mut self, wakeup: Wakeup) {
        if wakeup.kind == WakeupKind::SelfPaced {
            self.cancel_wakeups(WakeupKind::SelfPaced);
        }
        self.wakeups.retain(|known| known.id != wakeup.id);
        self.wakeups.push(wakeup);
    }

    /// Replaces the durable wake-ups, or all the others. One that is listed without a time keeps the time it had.
    pub(super) fn replace_wakeups(&mut self, are_durable: bool, mut listed: Vec<Wakeup>) {
        for wakeup in &mut listed {
            let known = self.wakeups.iter().find(|known| known.id == wakeup.id);
            wakeup.at = wakeup.at.or(known.and_then(|known| known.at));
        }
        self.wakeups.retain(|wakeup| wakeup.is_durable != are_durable);
        self.wakeups.append(&mut listed);
    }

    /// The wake-ups that are picked have had their time. One that recurs stays, for a time that we do not know.
    pub(super) fn pass_wakeups(&mut self, is_picked: impl Fn(&Wakeup) -> bool) {
        self.wakeups.retain(|wakeup| !is_picked(wakeup) || wakeup.kind == WakeupKind::Recurring);
        for wakeup in self.wakeups.iter_mut().filter(|wakeup| is_picked(wakeup)) {
            wakeup.at = None;
        }
    }

    pub(super) fn next_expiry(&self) -> Option<Moment> {
        self.wakeups.iter().filter_map(Wakeup::expiry).min()
    }

    pub(super) fn expire_wakeups(&mut self, now: Moment) {
        self.pass_wakeups(|wakeup| wakeup.expiry().is_some_and(|expiry| expiry <= now));
    }

    /// A wake-up that fell due during a turn or behind a dialog fires right after it.
    pub(super) fn postpone_wakeups_to(&mut self, now: Moment) {
        for wakeup in &mut self.wakeups {
            wakeup.at = wakeup.at.map(|at| at.max(now));
        }
    }
}
