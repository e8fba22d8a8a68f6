//! Every delay of the reducer. Each comes from recordings of a real agent.

use std::time::Duration;

/// Between two turns the status says idle for some 10 ms. When it has said so for this long, the work is over.
pub const REST: Duration = Duration::from_millis(60);
/// The same, when a queued prompt or a task's report makes another turn likely.
pub const REST_WHEN_MORE_IS_LIKELY: Duration = Duration::from_millis(400);
/// The same with teammates, whose reports Claude Code looks for once a second.
pub const REST_WITH_TEAMMATES: Duration = Duration::from_millis(1_200);
/// How far apart the status, the hook and the transcript's line of one transition can arrive.
pub const SIGNAL_SKEW: Duration = Duration::from_millis(250);
/// A command such as `/clear` is busy for less than this, which is not worth a badge.
pub const BRIEF_WORK: Duration = Duration::from_millis(150);
/// How long a reported turn stands while the status stays idle. Another hook may have refused its prompt.
pub const UNCONFIRMED_TURN: Duration = Duration::from_secs(2);
/// How long a reported dialog stands while the status shows none. Another hook may have answered it.
pub const UNCONFIRMED_DIALOG: Duration = Duration::from_millis(400);
/// How late a wake-up can fire, since the scheduler looks once a second.
pub const WAKEUP_LATENESS: Duration = Duration::from_millis(2_500);
/// How late a failed turn can be tried again. The agent adds a random delay to the time that it announces.
pub const RETRY_LATENESS: Duration = Duration::from_secs(15 * 60);
