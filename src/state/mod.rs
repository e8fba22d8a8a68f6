//! Evidence and time in, badge out. Nothing here does I/O or reads a clock.

mod background;
mod badge;
mod evidence;
mod session;
mod time;

pub use background::{Background, Tasks, Wakeup};
pub use badge::Badge;
pub use evidence::{Activity, Aftermath, Dialog, Event, Prompt, Status};
pub use session::{Ending, Moments, Session};
pub use time::{Clock, Millis, Moment};
