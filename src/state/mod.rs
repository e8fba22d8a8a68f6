//! The reducer: events and time go in, and a verdict comes out. Nothing here does I/O or reads a clock.
//!
//! `work` follows what the agent is doing, `attention` what the user has done about it, and `session` joins the two.

mod attention;
mod background;
mod badge;
mod dialogs;
mod event;
mod phase;
mod session;
mod time;
mod tuning;
mod verdict;
mod work;

pub use background::{Background, Tasks, Wakeup, WakeupKind};
pub use badge::Badge;
pub use event::{Action, Activity, Dialog, Event, Input, Prompt, Status};
pub use phase::{Ending, Phase, StopProgress};
pub use session::Session;
pub use time::{Clock, Millis, Moment};
pub use verdict::{Reason, Urgency, Verdict};
pub use work::TurnTimes;
