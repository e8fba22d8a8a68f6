//! Finding programs: our own two, and others on PATH.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use nix::unistd::{AccessFlags, access};

use super::files::xdg_dir;

/// Names the `claude-status` to use, for the plugin's launcher and for `claude-sessions`.
pub const STATUS_VARIABLE: &str = "CLAUDE_STATUS_BIN";
const STATUS: &str = "claude-status";

static IS_SESSIONS: AtomicBool = AtomicBool::new(false);

/// `claude-sessions` calls this first. Its file name does not tell, because it can be copied or linked under any name.
pub fn declare_sessions_program() {
    IS_SESSIONS.store(true, Ordering::Relaxed);
}

/// The `claude-status` program: this one, or the one that belongs to this `claude-sessions`.
pub fn status_binary() -> Result<PathBuf> {
    let this = env::current_exe().context("cannot find this program's own path")?;
    if !IS_SESSIONS.load(Ordering::Relaxed) {
        return Ok(this);
    }
    // macOS reports the link that a program was started through.
    let real = this.canonicalize().unwrap_or_else(|_| this.clone());
    let candidates = [
        env::var_os(STATUS_VARIABLE).and_then(|path| std::path::absolute(path).ok()),
        Some(real.with_file_name(STATUS)),
        Some(this.with_file_name(STATUS)),
        which(STATUS),
        Some(xdg_dir("XDG_DATA_HOME", ".local/share").join(STATUS)),
    ];
    // As the hook, this program would exit 2 and block every prompt.
    let is_another = |path: &PathBuf| path.canonicalize().is_ok_and(|path| path != real);
    let found = candidates.into_iter().flatten().find(|path| is_executable(path) && is_another(path));
    found.context("claude-status is neither beside this program nor on PATH")
}

pub fn which(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(program))
        .find(|path| is_executable(path))
}

pub fn is_executable(file: &Path) -> bool {
    file.is_file() && access(file, AccessFlags::X_OK).is_ok()
}
