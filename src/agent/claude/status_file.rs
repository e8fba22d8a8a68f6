//! `sessions/<pid>.json`, which Claude Code keeps for each of its live processes. It is no promised interface.

use std::fs::{self, File, TryLockError};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::state::{Activity, Millis, Status};
use crate::system::process::Process;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StatusFile {
    pub session_id: Option<String>,
    pub cwd: Option<PathBuf>,
    /// `interactive` or `bg`.
    pub kind: Option<String>,
    pub name: Option<String>,
    /// When the session began, which is after any dialog that held up its start.
    pub started_at: Option<Millis>,
    /// `session:@window.%pane`, on a server that it does not name.
    pub tmux: Option<String>,
    pub entrypoint: Option<String>,
    /// Claude Code keeps a warm process of its own for background sessions.
    pub spare: Option<bool>,
    pub bridge_session_id: Option<String>,
    pub job_id: Option<String>,
    pub parked_job_id: Option<String>,
    /// No terminal shows this background session.
    pub unwatched: Option<bool>,
    /// When the process took up its conversation, unless that was at its start.
    pub session_since: Option<Millis>,
    /// The start time of the process: ticks on Linux, and a date elsewhere.
    proc_start: Option<String>,
    prompted_at: Option<Millis>,
    status: Option<String>,
    waiting_for: Option<String>,
    status_updated_at: Millis,
}

pub fn path(pid: u32) -> PathBuf {
    path_in(&super::config_dir(), pid)
}

pub fn path_in(config_dir: &Path, pid: u32) -> PathBuf {
    folder_in(config_dir).join(format!("{pid}.json"))
}

/// It gains a file whenever a Claude Code starts.
pub fn folder_in(config_dir: &Path) -> PathBuf {
    config_dir.join("sessions")
}

pub fn folder() -> PathBuf {
    folder_in(&super::config_dir())
}

/// The ids that have a status file, in order. SIGKILL leaves one behind.
pub fn pids() -> Vec<u32> {
    let names = fs::read_dir(folder()).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let mut pids: Vec<u32> =
        names.filter_map(|name| name.to_str()?.strip_suffix(".json")?.parse().ok()).collect();
    pids.sort_unstable();
    pids
}

impl StatusFile {
    pub fn read(path: &Path, process: Process) -> Option<Self> {
        Self::parse(&Self::read_json(path, process)?)
    }

    /// `None` if the file is another's: SIGKILL leaves it behind for the next process that gets the same id.
    pub(super) fn read_json(path: &Path, process: Process) -> Option<Vec<u8>> {
        let mut file = File::open(path).ok()?;
        // `shared_status.rs` says why it would be locked.
        if matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)) {
            return None;
        }
        let metadata = file.metadata().ok()?;
        // Room to spare, since the file may have grown by now.
        let mut json = vec![0; metadata.len().min(1 << 20) as usize + 512];
        let length = file.read(&mut json).ok()?;
        json.truncate(length);
        let is_its_own = match Self::parse(&json)?.names(process) {
            Some(is_named) => is_named,
            None => metadata.mtime() + 1 >= process.started as i64,
        };
        is_its_own.then_some(json)
    }

    /// Whether it has this process's start time. `None` where that cannot be compared.
    pub(super) fn names(&self, process: Process) -> Option<bool> {
        Some(self.proc_start.as_ref()?.parse::<u64>().ok()? == process.birth?.ticks)
    }

    pub fn is_background(&self) -> bool {
        self.kind.as_deref() == Some("bg")
    }

    pub fn is_headless(&self) -> bool {
        self.entrypoint.as_deref().is_some_and(|entrypoint| entrypoint.starts_with("sdk"))
    }

    /// The file is overwritten and then cut to length, so the end of a longer version may trail it.
    pub fn parse(json: &[u8]) -> Option<Self> {
        Self::deserialize(&mut serde_json::Deserializer::from_slice(json)).ok()
    }

    pub fn status(&self) -> Option<Status> {
        let activity = match (self.status.as_deref()?, self.waiting_for.as_deref()) {
            _ if self.parked_job_id.is_some() => Activity::Parked,
            ("busy", _) => Activity::Busy,
            ("waiting", Some("dialog open")) => Activity::InDialog,
            ("waiting", _) => Activity::Asking,
            ("shell", _) => Activity::Shell,
            ("idle", _) => Activity::Idle,
            _ => return None,
        };
        Some(Status { activity, stamp: self.status_updated_at, prompt_stamp: self.prompted_at })
    }
}
