//! What the reducer is told. An agent's adapter makes events, and the user's commands make actions.

use serde::{Deserialize, Serialize};

use super::background::{Background, Wakeup};
use super::badge::Badge;
use super::time::Moment;

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// With the moment at which it happened. A transcript is written late, so that can be well in the past.
    Event(Moment, Event),
    Action(Action),
}

/// Something that the agent did. `subagent` is `None` for its main thread.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// The agent's own word on whether it is at work. `None` if it gives none, so that the other events alone decide.
    Status(Option<Status>),
    /// Its process has been stopped, as by Ctrl-Z, or goes on again.
    Suspended(bool),
    /// The transcript can be read, so it will tell when a turn is closed and who asked for it.
    TranscriptFound,
    /// A conversation begins. Background work of the same process lives on.
    Started,
    /// An earlier conversation is taken up. Tasks live on, and wake-ups give way to those of that conversation.
    Resumed,

    /// A turn begins, or a prompt is queued behind the one that runs.
    Prompted(Prompt),
    /// A hook has refused the latest prompt.
    PromptRefused,
    /// A person has asked for something, and will want to see the answer.
    Requested,
    /// Whether something waits in the queue for a turn of its own, or may do so unseen.
    Queued(bool),
    /// The main thread has called this tool, so a dialog that opens now is about it.
    Called {
        tool: String,
        is_plan: bool,
    },
    /// A thread has got on with its work, so it waits on no dialog.
    Worked {
        subagent: Option<String>,
    },
    Asked(Dialog),
    /// Some dialog has been open for several seconds.
    DialogStillOpen,

    /// The model has had its last word.
    Answered,
    /// The turn is about to end and leaves this behind. A hook of someone else's may yet make it go on.
    Stopped {
        turn: Option<String>,
        background: Background,
    },
    /// The turn is over for good. `subagents` is how many have yet to report, if that is known.
    Closed {
        subagents: Option<usize>,
    },
    Failed {
        turn: Option<String>,
        error: String,
    },
    /// The user has ended the turn. Refusing a dialog does that too, but spares a self-paced loop.
    Interrupted {
        turn: Option<String>,
        cancels_loop: bool,
    },
    /// The agent has waited for a prompt for a minute, whatever else it may have said.
    LongIdle,

    /// The user has asked for the conversation to be summarised.
    CompactionStarted,
    CompactionEnded {
        error: Option<String>,
    },
    /// A command that needs no turn has printed its result.
    CommandEnded,

    SubagentStarted {
        subagent: String,
    },
    /// Its dialog goes with it. Some end without a word, so starts and ends do not pair up.
    SubagentEnded {
        subagent: String,
    },
    TeammateStarted,

    Scheduled(Wakeup),
    Unscheduled {
        id: String,
    },
    /// A wake-up has started its turn.
    Fired {
        id: String,
        is_self_paced: bool,
    },
    /// The model has ended its self-paced loop.
    LoopStopped,
    /// All the wake-ups that the process keeps in memory.
    WakeupsListed(Vec<Wakeup>),
    /// All those that it keeps in a file.
    DurableWakeupsListed(Vec<Wakeup>),
}

/// Something that the user, or a script, did to the badge.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    /// The pane has come onto a screen, or left one.
    Look,
    MarkUnread,
    /// Hides the badge until the session has something new, or at most until that moment.
    Hide {
        until: Option<Moment>,
    },
    /// Shows this badge until the agent has something new.
    Set(Option<Badge>),
    /// Takes back [`Self::Set`].
    Unset,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    /// A prompt that is typed during a turn carries that turn's id.
    pub turn: Option<String>,
    /// A short hash that tells a second prompt from the same one reported twice. `None` unless it may be a person's.
    pub digest: Option<u16>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dialog {
    pub subagent: Option<String>,
    pub tool: Option<String>,
    pub is_plan: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub activity: Activity,
    /// Changes with the activity, so it shows a change and its reversal that came between two readings.
    pub stamp: u64,
    /// Changes when the model is prompted, also while a subagent keeps the activity busy.
    pub prompt_stamp: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    /// A turn or a local command runs, or only a background subagent does.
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

impl Event {
    pub fn is_from_subagent(&self) -> bool {
        matches!(
            self,
            Self::Worked { subagent: Some(_) }
                | Self::SubagentStarted { .. }
                | Self::SubagentEnded { .. }
                | Self::Asked(Dialog { subagent: Some(_), .. })
        )
    }

    /// Whether it says where the main thread's turn stands. Of such events, only the latest to have happened counts.
    pub(super) fn moves_the_turn(&self) -> bool {
        matches!(
            self,
            Self::Started
                | Self::Resumed
                | Self::Prompted(_)
                | Self::Worked { subagent: None }
                | Self::Asked(Dialog { subagent: None, .. })
                | Self::Answered
                | Self::Stopped { .. }
                | Self::Closed { .. }
                | Self::Failed { .. }
                | Self::Interrupted { .. }
                | Self::LongIdle
                | Self::CompactionStarted
                | Self::CompactionEnded { .. }
        )
    }
}
