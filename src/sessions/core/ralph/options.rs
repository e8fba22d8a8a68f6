//! How a loop runs: flags, then those of the loop that is being resumed, then the config file.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::agent::claude::history::Spend;
use crate::agent::claude::print::{BYPASS_MODE, UNATTENDED_MODE, allows_no_more};

const DEFAULT_MAX_ITERATIONS: usize = 100;
const DEFAULT_MAX_IN_A_ROW: usize = 3;

/// The flags of `ralph start`, and the `[ralph]` table.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LoopOptions {
    /// Also stop when a round's last message ends in <promise>TEXT</promise>
    #[arg(long, value_name = "TEXT")]
    pub promise: Option<String>,
    /// A shell command that has to succeed before the loop counts as complete
    #[arg(long, value_name = "COMMAND")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<String>,
    /// Stop after this many rounds; 0 for never [default: 100]
    #[arg(long, value_name = "N")]
    pub max_iterations: Option<usize>,
    /// Stop after this many rounds in a row with no progress; 0 for never [default: 3]
    #[arg(long, value_name = "N")]
    pub max_stalled: Option<usize>,
    /// Stop after this many failed rounds in a row; 0 for never [default: 3]
    #[arg(long, value_name = "N")]
    pub max_errors: Option<usize>,
    /// End a round once it has cost this much
    #[arg(long, value_name = "USD", value_parser = parse_budget)]
    pub max_budget: Option<Budget>,
    /// Stop once all the rounds together have cost this much
    #[arg(long, value_name = "USD", value_parser = parse_budget)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_budget: Option<Budget>,
    /// The model for Claude Code
    #[arg(long)]
    pub model: Option<String>,
    /// Claude Code's permission mode; what it would ask about is refused [default: acceptEdits]
    #[arg(long, value_name = "MODE")]
    pub permission_mode: Option<String>,
    /// The wait between rounds, which grows after a failed one [default: 2]
    #[arg(long, value_name = "SECONDS")]
    pub pause: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Budget(pub f64);

impl LoopOptions {
    pub fn or(self, other: LoopOptions) -> LoopOptions {
        LoopOptions {
            promise: self.promise.or(other.promise),
            check: self.check.or(other.check),
            total_budget: self.total_budget.or(other.total_budget),
            max_iterations: self.max_iterations.or(other.max_iterations),
            max_stalled: self.max_stalled.or(other.max_stalled),
            max_errors: self.max_errors.or(other.max_errors),
            max_budget: self.max_budget.or(other.max_budget),
            model: self.model.or(other.model),
            permission_mode: self.permission_mode.or(other.permission_mode),
            pause: self.pause.or(other.pause),
        }
    }

    /// A bypass of permissions has to be asked for each time that a loop is started.
    pub fn without_bypass(self) -> LoopOptions {
        LoopOptions { permission_mode: self.permission_mode.filter(|mode| mode != BYPASS_MODE), ..self }
    }

    /// Of flags that the user may not have written, those that allow no more than the user's own settings do, and
    /// the names of the others.
    pub fn no_wider_than(mut self, own: &LoopOptions) -> (LoopOptions, Vec<&'static str>) {
        let exceeds =
            |given: &mut usize, limit: Option<usize>| limit.is_some_and(|limit| !(1..=limit).contains(given));
        let costs_more =
            |given: &mut Budget, limit: Option<Budget>| limit.is_some_and(|limit| *given > limit);
        let allows_more =
            |mode: &mut String| mode == BYPASS_MODE || !allows_no_more(mode, own.permission_mode());
        let is_other_model =
            |model: &mut String| model.starts_with('-') || own.model.as_ref().is_some_and(|own| own != model);
        let removed = [
            ("--check", self.check.take().is_some()),
            ("--max-iterations", self.max_iterations.take_if(|it| exceeds(it, own.round_limit())).is_some()),
            ("--max-stalled", self.max_stalled.take_if(|it| exceeds(it, own.stall_limit())).is_some()),
            ("--max-errors", self.max_errors.take_if(|it| exceeds(it, own.error_limit())).is_some()),
            ("--max-budget", self.max_budget.take_if(|it| costs_more(it, own.max_budget)).is_some()),
            ("--total-budget", self.total_budget.take_if(|it| costs_more(it, own.total_budget)).is_some()),
            ("--model", self.model.take_if(is_other_model).is_some()),
            ("--permission-mode", self.permission_mode.take_if(allows_more).is_some()),
        ];
        (self, removed.into_iter().filter(|(_, is_removed)| *is_removed).map(|(name, _)| name).collect())
    }

    pub fn check(&self) -> Option<&str> {
        self.check.as_deref().filter(|command| !command.trim().is_empty())
    }

    /// What is left of the whole loop's budget, in dollars. `None` if it has none.
    pub fn budget_left(&self, spent: &Spend) -> Option<f64> {
        let budget = (self.total_budget?.0 * 1e9).round() as u64;
        Some(budget.saturating_sub(spent.nanodollars) as f64 / 1e9)
    }

    /// What the next round may cost, in dollars.
    pub fn round_budget(&self, spent: &Spend) -> Option<f64> {
        let limits = [self.max_budget.map(|budget| budget.0), self.budget_left(spent)];
        limits.into_iter().flatten().reduce(f64::min)
    }

    pub fn promise(&self) -> Option<&str> {
        self.promise.as_deref().filter(|promise| !promise.trim().is_empty())
    }

    pub fn round_limit(&self) -> Option<usize> {
        limit(self.max_iterations, DEFAULT_MAX_ITERATIONS)
    }

    pub fn stall_limit(&self) -> Option<usize> {
        limit(self.max_stalled, DEFAULT_MAX_IN_A_ROW)
    }

    pub fn error_limit(&self) -> Option<usize> {
        limit(self.max_errors, DEFAULT_MAX_IN_A_ROW)
    }

    pub fn permission_mode(&self) -> &str {
        self.permission_mode.as_deref().unwrap_or(UNATTENDED_MODE)
    }

    /// It doubles with each failed round in a row, five times at most.
    pub fn pause_after(&self, failures: usize) -> Duration {
        Duration::from_secs(u64::from(self.pause.unwrap_or(2)) << failures.min(5))
    }
}

fn limit(given: Option<usize>, default: usize) -> Option<usize> {
    Some(given.unwrap_or(default)).filter(|&limit| limit > 0)
}

fn parse_budget(text: &str) -> Result<Budget, &'static str> {
    text.trim_start_matches('$').parse().unwrap_or(f64::NAN).try_into()
}

impl TryFrom<f64> for Budget {
    type Error = &'static str;

    fn try_from(dollars: f64) -> Result<Self, Self::Error> {
        let is_amount = dollars > 0.0 && dollars.is_finite();
        is_amount.then_some(Budget(dollars)).ok_or("a budget is a number of dollars above 0, such as 2.50")
    }
}
