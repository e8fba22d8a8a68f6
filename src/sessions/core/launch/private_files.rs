//! Short-lived files that may hold secrets. They are private from their creation, and are kept in the server's folder,
//! which `uninstall` removes.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use crate::badge;
use crate::system::process::Process;
use crate::tmux::Server;

/// The endings of the two kinds of file.
pub const SPEC: &str = ".spec";
pub const SETTINGS: &str = ".json";

const PREFIX: &str = "private-";
/// A spec outlives the command that wrote it, until the host has started and read it.
const LONGEST_HANDOVER: Duration = Duration::from_secs(60);

pub fn create(server: &Server, ending: &str) -> Result<NamedTempFile> {
    let folder = badge::folder(server)?;
    let prefix = format!("{PREFIX}{}-", std::process::id());
    let file = tempfile::Builder::new().prefix(&prefix).suffix(ending).tempfile_in(&folder);
    file.with_context(|| format!("cannot write in {}", folder.display()))
}

/// Removes the files of processes that were killed before they could do so themselves.
pub fn remove_abandoned(server: &Server) {
    let files = badge::folder(server).ok().and_then(|folder| fs::read_dir(folder).ok());
    for file in files.into_iter().flatten().flatten() {
        let name = file.file_name();
        let owner = name.to_str().and_then(|name| name.strip_prefix(PREFIX)?.split('-').next()?.parse().ok());
        let Some(owner) = owner else { continue };
        let age = file.metadata().ok().and_then(|metadata| metadata.modified().ok()?.elapsed().ok());
        let is_awaited =
            name.to_string_lossy().ends_with(SPEC) && age.is_some_and(|age| age < LONGEST_HANDOVER);
        if Process::find(owner).is_none() && !is_awaited {
            let _ = fs::remove_file(file.path());
        }
    }
}
