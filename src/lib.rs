//! The library behind `claude-status` and `claude-sessions`. `docs/architecture.md` is its map.

pub mod agent;
#[cfg(feature = "sessions")]
pub mod ansi;
pub mod badge;
pub mod exit;
pub mod manual;
#[cfg(feature = "sessions")]
pub mod sessions;
pub mod state;
pub mod status;
pub mod system;
pub mod text;
pub mod tmux;
