//! What Claude Code emits and stores.

#[cfg(feature = "sessions")]
pub mod calls;
#[cfg(feature = "sessions")]
pub mod flags;
#[cfg(feature = "sessions")]
pub mod history;
pub mod hook;
#[cfg(feature = "sessions")]
pub mod keys;
pub mod plugin;
pub mod plugin_files;
#[cfg(feature = "sessions")]
pub mod print;
#[cfg(feature = "sessions")]
pub mod print_stream;
pub mod program;
#[cfg(feature = "sessions")]
pub mod prompt;
#[cfg(feature = "sessions")]
pub mod provider;
#[cfg(feature = "sessions")]
pub mod screen;
#[cfg(feature = "sessions")]
pub mod settings;
pub mod status_file;
#[cfg(feature = "sessions")]
pub mod status_line;
pub mod transcript_end;
#[cfg(feature = "sessions")]
pub mod variables;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The folder in which Claude Code keeps settings, transcripts and status files.
pub fn config_dir() -> PathBuf {
    match env::var_os("CLAUDE_CONFIG_DIR") {
        Some(dir) if !dir.is_empty() => dir.into(),
        _ => crate::system::home().join(".claude"),
    }
}

/// Makes a command use the account whose config folder this is.
pub fn use_config_dir(command: &mut Command, config_dir: &Path) {
    // Naming the default folder is not the same as naming none: Claude Code then looks for its login elsewhere.
    if config_dir == crate::system::home().join(".claude") {
        command.env_remove("CLAUDE_CONFIG_DIR");
    } else {
        command.env("CLAUDE_CONFIG_DIR", config_dir);
    }
}
