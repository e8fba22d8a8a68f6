//! How Claude is to be started: from flags, the environment and the config file, in that order.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use clap::{Args, FromArgMatches};
use serde::{Deserialize, Serialize};

use super::settings;
use crate::sessions::core::config;
use crate::sessions::core::layout;
use crate::sessions::core::variables::OPTIONS;

pub const COMPACT_PERCENT: &str = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE";
pub const COMPACT_WINDOW: &str = "CLAUDE_CODE_AUTO_COMPACT_WINDOW";

#[derive(Clone, Debug, Default, PartialEq, Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// A name for the session and its window
    #[arg(short, long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub name: Option<String>,
    /// Such as opus or sonnet
    #[arg(long, env = "CLAUDE_SESSIONS_MODEL")]
    pub model: Option<String>,
    /// Such as low, medium or high
    #[arg(long, env = "CLAUDE_SESSIONS_EFFORT")]
    effort: Option<String>,
    /// Compact when the model's context window is this full
    #[arg(long, value_name = "PERCENT", env = "CLAUDE_SESSIONS_COMPACT")]
    compact: Option<Percent>,
    /// Open this layout's panes around Claude
    #[arg(long, value_name = "NAME", env = "CLAUDE_SESSIONS_LAYOUT")]
    pub layout: Option<String>,
    /// Give Claude these instructions in place of the project's AGENTS.md
    #[arg(long, value_name = "FILE")]
    agents_md: Option<PathBuf>,
    /// Do not read AGENTS.md
    #[arg(long, conflicts_with = "agents_md")]
    no_agents_md: bool,
    /// Turn Claude Code's Remote Control on
    #[arg(long)]
    remote_control: bool,
    /// The flags after `--` that `restore` gives again.
    #[arg(skip)]
    pub lasting: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Defaults {
    model: Option<String>,
    effort: Option<String>,
    compact: Option<Percent>,
    layout: Option<String>,
    agents_md: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "i64")]
struct Percent(u8);

impl Options {
    /// What `new` takes when it is given no flags.
    pub fn configured() -> Result<Self> {
        let matches = Self::augment_args(clap::Command::new("claude-sessions")).try_get_matches_from([""])?;
        Self::from_arg_matches(&matches)?.with_defaults()
    }

    pub fn with_defaults(self) -> Result<Self> {
        let file: Defaults = config::section("new")?;
        let find =
            |path: PathBuf| path.canonicalize().with_context(|| format!("cannot read {}", path.display()));
        Ok(Self {
            model: self.model.or(file.model),
            effort: self.effort.or(file.effort),
            compact: self.compact.or(file.compact),
            layout: self.layout.or(file.layout).filter(|name| !name.is_empty()),
            no_agents_md: self.no_agents_md || file.agents_md == Some(false),
            agents_md: self.agents_md.map(find).transpose()?,
            ..self
        })
    }

    /// Whether a spare, which starts before anyone asks for it, can be such a session.
    pub fn suit_a_spare(&self) -> bool {
        self.name.is_none() && self.agents_md.is_none() && !self.remote_control
    }

    /// Each value is joined to its flag, so that none can pass for a flag or swallow the prompt.
    pub(super) fn arguments(&self, is_resumed: bool) -> Result<Vec<String>> {
        // It takes an optional name, so another flag has to follow it.
        let mut arguments = Vec::from_iter(self.remote_control.then(|| "--remote-control".to_owned()));
        arguments.push(settings::flag(self.reads_agents_md()));
        for (flag, value) in [("name", &self.name), ("model", &self.model), ("effort", &self.effort)] {
            arguments.extend(
                value.iter().filter(|value| !value.is_empty()).map(|value| format!("--{flag}={value}")),
            );
        }
        if let Some(file) = &self.agents_md {
            ensure!(file.is_file(), "{} is not a file", file.display());
            arguments.push(format!("--append-system-prompt-file={}", file.display()));
            // Or the conversation keeps the system prompt that it began with.
            arguments.extend(is_resumed.then(|| "--system-prompt-snapshot=off".into()));
        }
        Ok(arguments)
    }

    pub(super) fn reads_agents_md(&self) -> bool {
        !self.no_agents_md && self.agents_md.is_none()
    }

    pub(super) fn variables(&self, folder: &Path) -> Result<Vec<(String, String)>> {
        let mut variables = vec![(OPTIONS, serde_json::to_string(self)?)];
        if let Some(Percent(percent)) = self.compact {
            variables.push((COMPACT_PERCENT, percent.to_string()));
            // The percentage counts only beside an explicit window, which Claude Code cuts to the model's.
            let is_flagged = self.lasting.iter().any(|word| word.starts_with("--autocompact"));
            if !is_flagged && std::env::var_os(COMPACT_WINDOW).is_none() {
                variables.push((
                    COMPACT_WINDOW,
                    settings::compact_window(folder).unwrap_or(1_000_000).to_string(),
                ));
            }
        }
        if self.layout.as_deref().is_some_and(layout::needs_task_tools) {
            variables.push(("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1".into()));
        }
        Ok(variables.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }
}

const NOT_A_PERCENT: &str = "expected a whole percentage from 1 to 100";

impl TryFrom<i64> for Percent {
    type Error = &'static str;

    fn try_from(number: i64) -> Result<Self, &'static str> {
        (1..=100).contains(&number).then_some(Self(number as u8)).ok_or(NOT_A_PERCENT)
    }
}

impl FromStr for Percent {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, &'static str> {
        text.trim().trim_end_matches('%').parse::<i64>().map_err(|_| NOT_A_PERCENT)?.try_into()
    }
}
