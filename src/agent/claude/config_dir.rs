//! Claude Code's config folder, of which there is one for each account.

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
