//! How Claude is to be started: from flags, the environment and the config file, in that order.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result};
use clap::{Args, FromArgMatches};
use serde::{Deserialize, Serialize};

use crate::sessions::core::config;

/// The restore list stores these, so a field's name is part of its format.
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
    pub(super) effort: Option<String>,
    /// Compact when the model's context window is this full
    #[arg(long, value_name = "PERCENT", env = "CLAUDE_SESSIONS_COMPACT")]
    pub(super) compact: Option<Percent>,
    /// Open this layout's panes around Claude
    #[arg(long, value_name = "NAME", env = "CLAUDE_SESSIONS_LAYOUT")]
    pub layout: Option<String>,
    /// Give Claude these instructions in place of the project's AGENTS.md
    #[arg(long, value_name = "FILE")]
    pub(super) agents_md: Option<PathBuf>,
    /// Do not read AGENTS.md
    #[arg(long, conflicts_with = "agents_md")]
    pub(super) no_agents_md: bool,
    /// Turn Claude Code's Remote Control on
    #[arg(long)]
    pub(super) remote_control: bool,
    /// The flags after `--` that `restore` gives again.
    #[arg(skip)]
    #[serde(rename = "lasting")]
    pub persistent_flags: Vec<String>,
}

/// The config file's `[new]` table.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Defaults {
    /// What to run in place of `claude`.
    pub command: Words,
    /// Arguments for every session.
    pub args: Words,
    model: Option<String>,
    effort: Option<String>,
    compact: Option<Percent>,
    layout: Option<String>,
    agents_md: Option<bool>,
}

/// A list of words, which the config file may also give as one line with a shell's quotes.
#[derive(Default, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct Words(pub Vec<String>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "i64")]
pub(super) struct Percent(pub u8);

impl Options {
    /// What `new` takes when it is given no flags.
    pub fn configured() -> Result<Self> {
        let matches = Self::augment_args(clap::Command::new("claude-sessions")).try_get_matches_from([""])?;
        Self::from_arg_matches(&matches)?.with_defaults()
    }

    pub fn with_defaults(self) -> Result<Self> {
        let file = Defaults::load()?;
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

    pub(super) fn reads_agents_md(&self) -> bool {
        !self.no_agents_md && self.agents_md.is_none()
    }
}

impl Defaults {
    pub(super) fn load() -> Result<Self> {
        config::section("new")
    }
}

impl TryFrom<toml::Value> for Words {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, &'static str> {
        let words = match value {
            toml::Value::String(line) => shlex::split(&line).ok_or("a quote is not closed")?,
            list => list.try_into().map_err(|_| "expected a command line, or a list of its words")?,
        };
        Ok(Self(words))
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
