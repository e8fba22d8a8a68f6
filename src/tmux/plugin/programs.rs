//! The paths of our two programs, which the server keeps for its hooks and keys to run.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::names::{PROGRAM, SESSIONS_PROGRAM};
use crate::tmux::format::literal;
use crate::tmux::server::Server;

/// The `claude-status` that the server runs, if the plugin is loaded.
pub fn loaded_binary(server: &Server) -> Result<Option<String>> {
    read(server, PROGRAM)
}

/// `claude-sessions`: beside `claude-status`, or where it was at the last load, or on PATH.
pub fn find_sessions(server: &Server, status: &Path) -> Result<Option<PathBuf>> {
    const NAME: &str = "claude-sessions";
    let places = [
        Some(status.with_file_name(NAME)),
        read(server, SESSIONS_PROGRAM)?.map(PathBuf::from),
        crate::system::which(NAME),
    ];
    Ok(places.into_iter().flatten().find(|path| path.is_absolute() && path.is_file()))
}

/// The value of the option for a program at this path.
pub fn option_value(path: &Path) -> Result<String> {
    Ok(literal(&shlex::try_quote(&path.to_string_lossy())?))
}

fn read(server: &Server, option: &str) -> Result<Option<String>> {
    Ok(server.option(option)?.and_then(|word| shlex::split(&word.replace("##", "#"))?.pop()))
}
