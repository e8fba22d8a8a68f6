//! The library behind `claude-status` and `claude-sessions`. `docs/architecture.md` is its map.

pub mod claude;
pub mod exit;
#[cfg(feature = "sessions")]
pub mod sessions;
