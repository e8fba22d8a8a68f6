//! What a project keeps of its loop, in `.claude/ralph-state.json`. It holds no prompt, command or answer.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::checklist::BoxCount;
use super::options::LoopOptions;
use crate::agent::claude::history::{Spend, Tokens};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct LoopState {
    pub status: LoopStatus,
    /// Why it stopped, in words.
    pub reason: Option<String>,
    /// The checklist, from the project's root.
    pub file: PathBuf,
    pub flags: LoopOptions,
    /// Whether it was given arguments for Claude Code. A round can edit this file, so they are not kept.
    pub had_arguments: bool,
    /// Whether it was given `--check`. The command is not kept here, for the same reason.
    #[serde(default)]
    pub had_check: bool,
    /// The number of the round after which it stops.
    pub last_round: Option<usize>,
    /// The rounds before this many do not count towards `--max-iterations`.
    pub counted_from: usize,
    pub rounds: Vec<Round>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LoopStatus {
    #[default]
    NotStarted,
    Running,
    Completed,
    MaxIterations,
    OverBudget,
    Stalled,
    Failed,
    Cancelled,
    /// Its process died before it could say why.
    Interrupted,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Round {
    pub number: usize,
    pub outcome: RoundOutcome,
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
    /// How many calls of each tool lacked permission.
    pub refused: BTreeMap<String, u64>,
    /// The checklist after it.
    pub progress: BoxCount,
    pub made_progress: bool,
    pub promised: bool,
    /// `None` if no check was run after it.
    pub check_passed: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RoundOutcome {
    #[default]
    Running,
    Finished,
    OverBudget,
    Failed,
    Interrupted,
}

impl LoopState {
    pub fn is_unfinished(&self) -> bool {
        !matches!(self.status, LoopStatus::NotStarted | LoopStatus::Completed)
    }

    /// Marks it as running with these flags, which are `options` less the config file's defaults.
    pub fn begin(&mut self, flags: &LoopOptions, options: &LoopOptions) {
        self.status = LoopStatus::Running;
        self.reason = None;
        self.flags = LoopOptions { check: None, ..flags.clone() };
        self.had_check = flags.check().is_some();
        let last_round = |from: usize| options.round_limit().map(|limit| from.saturating_add(limit));
        let has_used_its_rounds = last_round(self.counted_from).is_some_and(|last| last <= self.rounds.len());
        if has_used_its_rounds || self.counted_from > self.rounds.len() {
            self.counted_from = self.rounds.len();
        }
        self.last_round = last_round(self.counted_from);
    }

    pub fn stop(&mut self, status: LoopStatus, reason: String) {
        self.status = status;
        self.reason = Some(reason);
        if let Some(round) = self.rounds.last_mut().filter(|round| round.outcome == RoundOutcome::Running) {
            round.outcome = RoundOutcome::Interrupted;
        }
    }

    pub fn spend(&self) -> Spend {
        self.rounds.iter().map(Round::spend).sum()
    }
}

impl Round {
    pub fn spend(&self) -> Spend {
        Spend::costing(self.tokens, self.cost_usd)
    }
}
