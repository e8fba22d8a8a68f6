//! One small process for each tmux server, for all that fires no hook. It feeds the same reducer as the hooks do,
//! finds the sessions that run without them, sends the notifications, and otherwise sleeps in the kernel.

mod announce;
mod background;
mod codex;
mod discover;
mod follow;
mod forward;
mod listen;
mod main_loop;
mod notification;
mod rate_limit;
mod receive;
mod state;
mod upkeep;

pub use main_loop::run;
pub use notification::Notification;
pub use upkeep::clear_all;
