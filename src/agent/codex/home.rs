//! Codex's folder: its rollout files, the names of its threads and its configuration.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::Value;

use crate::agent::log_file::LogFile;
use crate::agent::signal::text_at;
use crate::state::Millis;
use crate::system;
use crate::system::process;

/// The length of the id that ends a rollout's name.
const ID_LENGTH: usize = 36;
/// `sessions/YYYY/MM/DD`
const FOLDER_DEPTH: usize = 3;

pub struct Home(pub PathBuf);

impl Home {
    pub fn of_process(pid: u32) -> Self {
        let environment = process::environment(pid);
        let folder =
            |name| process::variable(&environment, name).filter(|it| !it.is_empty()).map(PathBuf::from);
        Self(
            folder("CODEX_HOME")
                .unwrap_or_else(|| folder("HOME").unwrap_or_else(system::home).join(".codex")),
        )
    }

    pub fn config_path(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    /// Whether the user has chosen what the title shows, so that it may lack the thread's name.
    pub fn has_own_title(&self) -> bool {
        let config = fs::read_to_string(self.config_path()).unwrap_or_default();
        config.lines().any(|line| line.split('#').next().is_some_and(|line| line.contains("terminal_title")))
    }

    /// The rollouts that were written to since then. A resumed thread stays in the folder of its first day.
    pub fn recent_rollouts(&self, since: Millis) -> Vec<PathBuf> {
        let since = SystemTime::UNIX_EPOCH + Duration::from_millis(since);
        let is_recent =
            |path: &PathBuf| path.metadata().and_then(|it| it.modified()).is_ok_and(|at| at >= since);
        self.rollouts().filter(is_recent).collect()
    }

    pub fn rollout_of(&self, id: &str) -> Option<PathBuf> {
        self.rollouts().find(|path| thread_id(path) == id)
    }

    /// Every name that this thread has had.
    pub fn names_of(&self, id: &str) -> Vec<String> {
        let mut names = Vec::new();
        let mut index = LogFile::near_end(self.0.join("session_index.jsonl"), u64::MAX);
        index.read(&[id], |line| names.push(text_at(line, "/thread_name").to_owned()));
        names
    }

    fn rollouts(&self) -> impl Iterator<Item = PathBuf> {
        let entries =
            |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
        let mut folders = vec![self.0.join("sessions")];
        for _ in 0..FOLDER_DEPTH {
            folders = folders.into_iter().flat_map(entries).collect();
        }
        folders.into_iter().flat_map(entries).filter(|path| path.extension().is_some_and(|it| it == "jsonl"))
    }
}

pub fn thread_id(rollout: &Path) -> &str {
    let stem = rollout.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
    stem.get(stem.len().saturating_sub(ID_LENGTH)..).unwrap_or_default()
}

/// The folder that a thread was started in. `None` for a subagent's thread.
pub fn folder_of(rollout: &Path) -> Option<PathBuf> {
    let line: Value =
        serde_json::from_str(&BufReader::new(File::open(rollout).ok()?).lines().next()?.ok()?).ok()?;
    line.pointer("/payload/source/subagent").is_none().then(|| text_at(&line, "/payload/cwd").into())
}
