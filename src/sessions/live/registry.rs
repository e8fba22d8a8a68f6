//! Claude Code's own list of its processes: a status file each.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use super::Kind;
use crate::claude::status_file::{self, StatusFile};
use crate::system::process::Process;

#[derive(Default)]
pub struct Registration {
    pub file: StatusFile,
    pub traits: Traits,
}

/// The fields of a status file that no badge depends on.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Traits {
    /// Claude Code keeps a warm process of its own for background sessions.
    pub spare: bool,
    pub bridge_session_id: Option<String>,
    entrypoint: Option<String>,
}

impl Registration {
    pub fn read(path: &Path, process: Process) -> Option<Self> {
        let file = StatusFile::read(path, process.started)?;
        let json = fs::read(path).ok()?;
        let traits = Traits::deserialize(&mut serde_json::Deserializer::from_slice(&json));
        Some(Self { file, traits: traits.unwrap_or_default() })
    }

    pub fn kind(&self) -> Kind {
        match (&self.file.job_id, self.file.kind.as_deref(), self.traits.entrypoint.as_deref()) {
            (Some(job), Some("bg"), _) => Kind::Background { job: job.clone() },
            (.., Some(entrypoint)) if entrypoint.starts_with("sdk") => Kind::Print,
            _ => Kind::Interactive,
        }
    }
}

pub fn folder() -> PathBuf {
    status_file::path(0).parent().map(Path::to_owned).unwrap_or_default()
}

/// The ids that have a status file, in order. SIGKILL leaves one behind.
pub fn pids() -> Vec<u32> {
    let names = fs::read_dir(folder()).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let mut pids: Vec<u32> =
        names.filter_map(|name| name.to_str()?.strip_suffix(".json")?.parse().ok()).collect();
    pids.sort_unstable();
    pids
}

/// Those of the named variables that a process was started with.
pub fn variables(pid: u32, names: &[&'static str]) -> HashMap<&'static str, String> {
    let (mut system, pid) = (System::new(), Pid::from_u32(pid));
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
    let all = system.process(pid).map(|process| process.environ()).unwrap_or_default();
    let pairs = all.iter().filter_map(|pair| pair.to_str()?.split_once('='));
    pairs.filter_map(|(name, value)| Some((*names.iter().find(|it| **it == name)?, value.into()))).collect()
}
