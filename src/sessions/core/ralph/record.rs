//! The part of a loop that is kept in the user's own state folder.
//!
//! The state file in a project can come from a clone, and a round can edit it. So all that decides what a loop may
//! read, run, spend or end is taken from here.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::options::LoopOptions;
use crate::agent::claude::history::stable_hash;
use crate::sessions::core::config::{self, Store};
use crate::system::process::Process;

const VERSION: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LoopRecord {
    /// The root of the work tree.
    pub project: PathBuf,
    /// The checklist, with its links resolved.
    pub file: PathBuf,
    /// What was given on the command line, in this run and those that it resumes.
    pub flags: LoopOptions,
    /// The loop's process. It stays here if the loop is killed.
    pub process: Option<Process>,
    /// The Claude of the round in flight.
    pub claude: Option<Process>,
    /// The conversation of the latest round.
    pub session_id: Option<String>,
    /// The latest round's calls that lacked permission, such as `Bash(cargo test)`.
    pub refused_calls: Vec<String>,
}

pub struct RunningLoop {
    pub project: PathBuf,
    pub file: PathBuf,
    /// SIGTERM makes it end its Claude, save its state and exit.
    pub process: Process,
    /// The conversation of the latest round. `None` for the first moment of the first one.
    pub session_id: Option<String>,
}

/// A file in this folder changes whenever [`running`] would, unless a loop is killed.
pub fn records_dir() -> PathBuf {
    config::state_dir().join("ralph")
}

/// This user's loops that are running now.
pub fn running() -> Vec<RunningLoop> {
    let paths = fs::read_dir(records_dir()).into_iter().flatten().flatten().map(|entry| entry.path());
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "json"));
    let if_running = |path| {
        let LoopRecord { project, file, process, session_id, .. } = Store::new(path, VERSION).load().ok()?;
        Some(RunningLoop { project, file, process: process.filter(|it| it.is_alive())?, session_id })
    };
    paths.filter_map(if_running).collect()
}

pub(super) fn store(project: &Path) -> Store<LoopRecord> {
    let name = format!("{:016x}.json", stable_hash(&project.to_string_lossy()));
    Store::new(records_dir().join(name), VERSION)
}
