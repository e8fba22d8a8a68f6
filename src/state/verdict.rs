//! What the reducer concludes.

use serde::{Deserialize, Serialize};

use super::badge::Badge;
use super::time::Moment;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub reason: Reason,
    /// When the turn ended whose answer the user has yet to see. Shells and loops can outlive it.
    pub unseen_answer: Option<Moment>,
    /// Whether a look at the pane would change this verdict.
    pub awaits_look: bool,
    /// The next moment at which it can change with no new input.
    pub deadline: Option<Moment>,
}

/// Why a session has its badge. Each reason has exactly one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Reason {
    SetByScript(Option<Badge>),
    Dismissed,
    Snoozed,
    Parked,
    Suspended,
    DialogOpen,
    PlanOpen,
    NoticeOpen,
    Failed,
    Running,
    Compacting,
    LocalWork,
    Stopping,
    TasksRunning,
    WakeupPending,
    RetryPending,
    Finished,
    MarkedUnread,
    Seen,
    Interrupted,
    #[default]
    NoTurnYet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    NeedsYou(Badge),
    /// It still needs the user, but they know that.
    SeenError,
    AtWork(Badge),
    Idle,
}

impl Verdict {
    pub fn badge(&self) -> Option<Badge> {
        self.reason.badge()
    }

    /// The state as it concerns the user: an unseen answer is `done`, whatever outlives it.
    pub fn state_for_user(&self) -> Option<Badge> {
        if self.unseen_answer.is_some() { Some(Badge::Done) } else { self.badge() }
    }

    /// The one order in which sessions are offered to the user. The lowest is the most urgent.
    pub fn urgency(&self) -> Urgency {
        match self.state_for_user() {
            Some(Badge::Error) if !self.awaits_look => Urgency::SeenError,
            Some(state) if state.needs_you() => Urgency::NeedsYou(state),
            Some(state) => Urgency::AtWork(state),
            None => Urgency::Idle,
        }
    }
}

impl Reason {
    pub fn badge(self) -> Option<Badge> {
        match self {
            Self::SetByScript(badge) => badge,
            Self::DialogOpen | Self::NoticeOpen => Some(Badge::Question),
            Self::PlanOpen => Some(Badge::Plan),
            Self::Failed => Some(Badge::Error),
            Self::Running | Self::Compacting | Self::LocalWork | Self::Stopping => Some(Badge::Running),
            Self::TasksRunning => Some(Badge::Shells),
            Self::WakeupPending | Self::RetryPending => Some(Badge::Loop),
            Self::Finished | Self::MarkedUnread => Some(Badge::Done),
            Self::Dismissed | Self::Snoozed | Self::Parked | Self::Suspended => None,
            Self::Seen | Self::Interrupted | Self::NoTurnYet => None,
        }
    }

    /// As `explain` prints it.
    pub fn describe(self) -> &'static str {
        match self {
            Self::SetByScript(_) => "a script set it",
            Self::Dismissed => "it was dismissed, and nothing new has happened since",
            Self::Snoozed => "it is snoozed",
            Self::Parked => "the session has moved to the background",
            Self::Suspended => "the process is suspended",
            Self::DialogOpen => "a dialog is open",
            Self::PlanOpen => "a plan waits for approval",
            Self::NoticeOpen => "a notice holds up the work",
            Self::Failed => "the turn died on an API error",
            Self::Running => "a turn is in flight",
            Self::Compacting => "the conversation is being summarised",
            Self::LocalWork => "a command is running",
            Self::Stopping => "the turn is ending, but a hook or a queued prompt may make it go on",
            Self::TasksRunning => "the turn is over, but tasks that it started still run",
            Self::WakeupPending => "the turn is over, and a wake-up is scheduled",
            Self::RetryPending => "the turn failed, and will be tried again by itself",
            Self::Finished => "the turn has finished, and the pane has not been looked at since",
            Self::MarkedUnread => "it was marked unread",
            Self::Seen => "the last turn's outcome has been seen",
            Self::Interrupted => "the turn was interrupted",
            Self::NoTurnYet => "no turn has ended since the conversation began or was summarised",
        }
    }
}
