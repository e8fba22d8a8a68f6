//! What Claude Code emits and stores.

#[cfg(feature = "sessions")]
pub mod history;
pub mod hook;
pub mod plugin;
pub mod program;
pub mod status_file;
pub mod transcript_end;

use std::env;
use std::path::PathBuf;

/// The folder in which Claude Code keeps settings, transcripts and status files.
pub fn config_dir() -> PathBuf {
    match env::var_os("CLAUDE_CONFIG_DIR") {
        Some(dir) if !dir.is_empty() => dir.into(),
        _ => crate::system::home().join(".claude"),
    }
}
