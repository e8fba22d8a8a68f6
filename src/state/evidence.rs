//! What can be learnt about a session: events, which say what happened, and a status, which says when.

use serde::{Deserialize, Serialize};

use super::{Background, Badge, Millis, Wakeup};

/// `agent` names the subagent concerned, and is `None` for the main thread.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Started,
    /// `/clear`: the conversation goes, background work stays.
    Cleared,
    /// Another conversation in the same process: tasks stay, wake-ups go.
    Resumed,
    Prompted(Prompt),
    Asked(Dialog),
    /// Some dialog has been open for a while.
    Reminded,
    /// A thread is at work, so it waits on no dialog.
    Worked {
        agent: Option<String>,
    },
    AgentStarted {
        agent: String,
    },
    /// An agent is gone, and its dialog with it.
    AgentEnded {
        agent: String,
    },
    /// The model has had its last word. Another hook may yet make the turn go on.
    Stopped {
        turn: Option<String>,
        background: Background,
    },
    Failed {
        turn: Option<String>,
        error: String,
    },
    Interrupted {
        turn: Option<String>,
    },
    Scheduled(Wakeup),
    Unscheduled {
        id: String,
    },
    /// Claude Code says that it has waited for a prompt for a minute.
    LongIdle,
    /// The user has had `done` on screen.
    Seen,
    /// The user wants it back.
    Unread,
    /// A script sets the badge, until Claude Code has something new to say.
    Forced(Option<Badge>),
}

impl Event {
    pub fn is_subagents(&self) -> bool {
        matches!(
            self,
            Self::Worked { agent: Some(_) }
                | Self::AgentStarted { .. }
                | Self::AgentEnded { .. }
                | Self::Asked(Dialog { agent: Some(_), .. })
        )
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    /// A prompt typed during a turn carries that turn's id.
    pub turn: Option<String>,
    /// A hash that tells a second prompt from the same hook run twice. `None` unless a person sent it.
    pub digest: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dialog {
    pub agent: Option<String>,
    pub tool: Option<String>,
    pub is_plan: bool,
}

/// What the transcript says of how a turn ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Aftermath {
    pub is_stop_blocked: bool,
    /// Older versions fire no hook for a prompt until it leaves the queue, and none does for a task's report.
    pub is_more_queued: bool,
    /// When the user last took the queued prompts back.
    pub queue_emptied: Option<Millis>,
    /// When Esc or another hook last ended a turn.
    pub cut_short: Option<Millis>,
}

/// One reading of Claude Code's status file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub activity: Activity,
    /// Changes with the activity, so it betrays a change and its reversal that came between two readings.
    pub stamp: Millis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    /// A turn or a local command runs, or only a background agent does.
    Busy,
    /// A permission, question, plan or form is on screen.
    Asking,
    /// Some other dialog is: the user's own, or a notice.
    InDialog,
    /// No turn, but a shell or monitor lives.
    Shell,
    Idle,
    /// The conversation has moved to a background process.
    Parked,
}
