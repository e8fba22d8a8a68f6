//! What is kept of a loop, in `.claude/ralph-state.json`. It holds no prompt, command or answer.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::checklist::Progress;
use super::options::Options;
use crate::agent::claude::history::{Spend, Tokens};
use crate::sessions::core::config::Store;
use crate::sessions::core::folders;
use crate::system::process::Process;

const VERSION: u32 = 1;

/// The work tree that holds a folder, or else the folder. It has one loop.
#[derive(Clone)]
pub struct Project(pub PathBuf);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct State {
    pub status: Status,
    /// Why it stopped, in words.
    pub reason: Option<String>,
    /// The checklist, from the project's root.
    pub file: PathBuf,
    pub flags: Options,
    /// Whether it was given arguments for Claude Code. A round can edit this file, so they are not kept.
    pub had_arguments: bool,
    /// The number of the round after which it stops.
    pub last_round: Option<usize>,
    /// The rounds before this many do not count towards `--max-iterations`.
    pub counted_from: usize,
    pub process: Option<Process>,
    /// The Claude of the round in flight.
    pub claude: Option<Process>,
    pub rounds: Vec<Round>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    NotStarted,
    Running,
    Completed,
    MaxIterations,
    Stalled,
    Failed,
    Cancelled,
    /// Its process died with no last word.
    Interrupted,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Round {
    pub number: usize,
    pub outcome: Outcome,
    pub error: Option<String>,
    pub session_id: Option<String>,
    pub model: String,
    pub started: u64,
    pub duration_seconds: u64,
    #[serde(flatten)]
    pub tokens: Tokens,
    /// `None` if the model has no price.
    pub cost_usd: Option<f64>,
    pub tools: BTreeMap<String, u64>,
    /// Calls that lacked permission, by tool.
    pub refused: BTreeMap<String, u64>,
    /// The checklist after it.
    pub progress: Progress,
    pub made_progress: bool,
    pub promised: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    #[default]
    Running,
    Finished,
    OverBudget,
    Failed,
    Interrupted,
}

impl Project {
    pub fn holding(folder: &Path) -> Result<Project> {
        let folder = folder.canonicalize().with_context(|| format!("cannot open {}", folder.display()))?;
        Ok(Project(folders::repository(&folder).unwrap_or(&folder).into()))
    }

    pub fn store(&self) -> Store<State> {
        Store::new(self.0.join(".claude/ralph-state.json"), VERSION)
    }

    /// Or a round's `git add -A` would commit the state. A file of the user's own is left as it is.
    pub fn hide_from_git(&self) {
        let folder = self.0.join(".claude");
        let file = fs::create_dir_all(&folder).and_then(|()| File::create_new(folder.join(".gitignore")));
        let _ = file.and_then(|mut file| file.write_all(b"/ralph-state.json*\n/.gitignore\n"));
    }

    pub fn load(&self) -> Result<State> {
        let mut state = self.store().load()?;
        if state.has_crashed() {
            // It may have had its last word since that read.
            state = self.store().load()?;
        }
        if state.has_crashed() {
            state.stop(Status::Interrupted, "its process ended unexpectedly".into());
        }
        Ok(state)
    }

    /// The running loop knows best, even if a round has mangled the file.
    pub fn save(&self, state: &State) -> Result<()> {
        let store = self.store();
        store.update(|stored| stored.clone_from(state)).or_else(|_| store.overwrite(state))
    }
}

impl State {
    pub fn has_crashed(&self) -> bool {
        self.status == Status::Running && !self.process.is_some_and(Process::is_alive)
    }

    pub fn is_unfinished(&self) -> bool {
        !matches!(self.status, Status::NotStarted | Status::Completed)
    }

    pub fn stop(&mut self, status: Status, reason: String) {
        (self.status, self.reason, self.process) = (status, Some(reason), None);
        if let Some(round) = self.rounds.last_mut().filter(|round| round.outcome == Outcome::Running) {
            round.outcome = Outcome::Interrupted;
        }
    }

    pub fn spend(&self) -> Spend {
        let mut total = Spend::default();
        self.rounds.iter().for_each(|round| total += round.spend());
        total
    }
}

impl Round {
    pub fn spend(&self) -> Spend {
        let tokens = self.tokens;
        match self.cost_usd {
            Some(dollars) => {
                Spend { tokens, nanodollars: (dollars * 1e9).round() as u64, unpriced_tokens: 0 }
            }
            None => Spend { tokens, nanodollars: 0, unpriced_tokens: tokens.total() },
        }
    }
}
