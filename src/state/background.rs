//! What outlives a turn. Starts and stops do not pair up, so each `Stop` replaces all of it.

use serde::{Deserialize, Serialize};

use super::{Activity, Millis};

/// Claude Code's scheduler looks once a second.
const WAKEUP_LATENESS: Millis = 2_500;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Background {
    pub tasks: Tasks,
    pub wakeups: Vec<Wakeup>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tasks {
    pub shells: usize,
    pub agents: usize,
    /// Listed as running even while idle. Those in panes of their own keep the status busy all along.
    pub teammates: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wakeup {
    pub id: String,
    pub at: Option<Millis>,
    pub recurring: bool,
    /// A self-paced `/loop`, which an interrupt cancels.
    pub self_paced: bool,
}

impl Tasks {
    pub fn running(self) -> usize {
        self.shells + self.agents
    }

    /// Whether these could keep the status busy with no turn in flight.
    pub(super) fn explain_busy(self) -> bool {
        self.agents + self.teammates > 0
    }

    /// What can still be alive, given the status between two turns.
    pub(super) fn left_by(self, activity: Activity) -> Self {
        match activity {
            Activity::Idle => Self::default(),
            Activity::Shell => Self { shells: self.shells.max(1), ..Self::default() },
            Activity::Busy | Activity::Asking if !self.explain_busy() => Self { agents: 1, ..self },
            _ => self,
        }
    }
}

impl Background {
    pub fn next_wakeup(&self) -> Option<Millis> {
        self.wakeups.iter().filter_map(|wakeup| wakeup.at).min()
    }

    /// When the next wake-up has to be given up, if no turn has come of it.
    pub(super) fn expiry(&self) -> Option<Millis> {
        self.next_wakeup().map(|at| at.saturating_add(WAKEUP_LATENESS))
    }

    pub(super) fn drop_next_wakeup(&mut self) {
        let next = self.next_wakeup();
        self.wakeups.retain(|wakeup| wakeup.at != next);
    }

    /// A wake-up that fell due during a turn fires right after it.
    pub(super) fn postpone_wakeups_to(&mut self, now: Millis) {
        for wakeup in &mut self.wakeups {
            wakeup.at = wakeup.at.map(|at| at.max(now));
        }
    }

    /// After a turn that left no list: what was due has fired, and recurs at a time that we do not know.
    pub(super) fn pass_wakeups(&mut self, now: Millis) {
        self.wakeups.retain_mut(|wakeup| wakeup.at.take_if(|at| *at <= now).is_none() || wakeup.recurring);
    }
}
