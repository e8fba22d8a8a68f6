//! What `claude-status.tmux` puts into a tmux server, and how that is kept up and taken out again.

pub(super) mod fragments;
mod hooks;
pub mod keys;
mod lifecycle;
pub(super) mod names;
mod programs;
mod splice;
mod summary;
pub mod tabs;
mod visits;

pub use hooks::{missing as missing_hooks, of_shell_plugin as hooks_of_shell_plugin};
pub use lifecycle::{is_refresh_due, load, refresh, unload};
pub use names::{BADGE_FORMAT, SESSIONS_PROGRAM, TRAIL};
pub use programs::loaded_binary;
pub use splice::splice_into_output;
pub use visits::{looked_at, toggle_clear_on_visit};
