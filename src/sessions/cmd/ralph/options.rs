//! How a loop runs: flags, then those of the loop that is being resumed, then the config file.

use std::time::Duration;

use serde::{Deserialize, Serialize};

const BYPASS: &str = "bypassPermissions";

/// The flags of `ralph start`, and the `[ralph]` table.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// Also stop when a round's last message holds <promise>TEXT</promise>
    #[arg(long, value_name = "TEXT")]
    pub promise: Option<String>,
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

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Budget(pub f64);

impl Options {
    pub fn or(self, other: Options) -> Options {
        Options {
            promise: self.promise.or(other.promise),
            max_iterations: self.max_iterations.or(other.max_iterations),
            max_stalled: self.max_stalled.or(other.max_stalled),
            max_errors: self.max_errors.or(other.max_errors),
            max_budget: self.max_budget.or(other.max_budget),
            model: self.model.or(other.model),
            permission_mode: self.permission_mode.or(other.permission_mode),
            pause: self.pause.or(other.pause),
        }
    }

    /// What a resumed loop keeps. A bypass of permissions has to be asked for each time.
    pub fn lasting(self) -> Options {
        Options { permission_mode: self.permission_mode.filter(|mode| mode != BYPASS), ..self }
    }

    pub fn promise(&self) -> Option<&str> {
        self.promise.as_deref().filter(|promise| !promise.trim().is_empty())
    }

    pub fn round_limit(&self) -> Option<usize> {
        limit(self.max_iterations, 100)
    }

    pub fn stall_limit(&self) -> Option<usize> {
        limit(self.max_stalled, 3)
    }

    pub fn error_limit(&self) -> Option<usize> {
        limit(self.max_errors, 3)
    }

    /// With no one to ask, Claude Code's own default would refuse even the ticking of a box.
    pub fn permission_mode(&self) -> &str {
        self.permission_mode.as_deref().unwrap_or("acceptEdits")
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
