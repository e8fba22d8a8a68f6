//! The operating system: the clock, other processes, and sleeping until something happens.

mod files;
pub mod process;
#[cfg_attr(target_os = "linux", path = "sleeper_linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "sleeper_kqueue.rs")]
mod sleeper;

use std::env;
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
pub use files::{home, replace_file, xdg_dir};
pub use sleeper::Sleeper;

use crate::state::Millis;

pub fn now() -> Millis {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_millis() as Millis)
}

/// The `claude-status` program: this one, or the one that belongs to this `claude-sessions`.
pub fn status_binary() -> Result<PathBuf> {
    let this = env::current_exe().context("cannot find this program's own path")?;
    if !this.ends_with("claude-sessions") {
        return Ok(this);
    }
    let named = env::var_os("CLAUDE_STATUS_BIN").map(PathBuf::from);
    let nearby = named.into_iter().chain([this.with_file_name("claude-status")]).find(|path| path.is_file());
    nearby
        .or_else(|| which("claude-status"))
        .context("claude-status is neither beside this program nor on PATH")
}

pub fn which(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(program)).find(|path| path.is_file())
}
