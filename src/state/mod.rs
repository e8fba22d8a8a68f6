//! Evidence and time in, badge out. Nothing here does I/O or reads a clock.

mod background;
mod badge;
mod evidence;
mod session;

pub use background::{Background, Tasks, Wakeup};
pub use badge::Badge;
pub use evidence::{Activity, Aftermath, Dialog, Event, Prompt, Status};
pub use session::{Ending, Moments, Session};

/// Milliseconds: a span, or a moment counted from the Unix epoch.
pub type Millis = u64;
