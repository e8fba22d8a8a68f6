//! Finding the `claude` program.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::system::{self, programs::is_executable};

/// Where Claude Code's installers put it, from the home folder. A tmux server's PATH often lacks these, because
/// only an interactive shell adds them.
const INSTALL_FOLDERS: [&str; 6] =
    [".local/bin", ".claude/local", ".npm-global/bin", ".bun/bin", ".volta/bin", ".local/share/pnpm"];

/// The absolute path of `claude`: the one on PATH, or else one in a folder that its installers use.
pub fn find() -> Result<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let installed = INSTALL_FOLDERS.map(|folder| system::home().join(folder));
    let folders = env::split_paths(&path).chain(installed).chain([super::config_dir().join("local")]);
    let found = folders.map(|folder| folder.join("claude")).find(|file| is_executable(file));
    Ok(std::path::absolute(found.context("claude is not on PATH or in ~/.local/bin; install Claude Code")?)?)
}
