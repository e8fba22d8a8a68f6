//! The operating system: the clock, other processes, and sleeping until something happens.

mod clock;
mod files;
#[cfg_attr(target_os = "linux", path = "kernel_linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "kernel_kqueue.rs")]
mod kernel;
mod poller;
pub mod process;
pub mod signals;
mod sleeper;

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
pub use clock::{clock, moment, now};
pub use files::{home, replace_file, xdg_dir};
pub use poller::Poller;
pub use sleeper::Sleeper;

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
