//! Where a session's main thread stands. docs/architecture.md has the table of transitions.

use serde::{Deserialize, Serialize};

use super::time::Moment;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    /// It waits for a prompt. Shells, subagents and wake-ups may live on.
    #[default]
    Resting,
    /// It is busy, and no event has said why: a `!` command, a local command, or a turn that is yet to be reported.
    LocalWork { since: Moment },
    /// It summarises the conversation, because the user asked for that.
    Compacting { since: Moment },
    /// A turn is in flight.
    Running { since: Moment },
    /// An event has said how the turn ends. It may yet go on, or the next may follow at once.
    Stopping { since: Moment, progress: StopProgress },
}

/// How far the end of a turn has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum StopProgress {
    /// The model has had its last word.
    Answered,
    /// The hooks that can make the turn go on are running.
    HooksRunning,
    /// Nothing can make it go on.
    Closed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Finished,
    /// With the kind of error.
    Failed(String),
    Interrupted,
}
