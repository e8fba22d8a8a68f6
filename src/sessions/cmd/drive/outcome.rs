//! How a job stands, and how that is told: text, JSON and exit code.

use std::fmt;
use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use serde::Serialize;

use super::job::Job;
use super::target::Target;
use crate::exit;

/// Those that can cut any step short travel as errors, until [`Report::new`] takes them out.
#[derive(Debug, Serialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Outcome {
    Accepted,
    Answered { answer: String },
    NeedsYou { tool: Option<String>, question: String },
    ApiError { error: String },
    Interrupted,
    Gone,
    TimedOut,
}

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub outcome: Outcome,
    session_id: String,
    job: Option<String>,
    /// If not, it is safe to send the text again.
    sent: bool,
}

impl Outcome {
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Accepted | Self::Answered { .. } => 0,
            Self::Gone => exit::GONE,
            Self::NeedsYou { .. } => exit::NEEDS_YOU,
            Self::ApiError { .. } => 5,
            Self::Interrupted => 6,
            Self::TimedOut => exit::TIMED_OUT,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Accepted => write!(out, "accepted"),
            Self::Answered { answer } => write!(out, "{answer}"),
            Self::NeedsYou { tool: Some(tool), question } => {
                write!(out, "Claude needs you for {tool}:\n{question}")
            }
            Self::NeedsYou { tool: None, question } => write!(out, "Claude needs you:\n{question}"),
            Self::ApiError { error } => write!(out, "the turn failed: {error}"),
            Self::Interrupted => write!(out, "the turn was interrupted"),
            Self::Gone => write!(out, "Claude has left the pane"),
            Self::TimedOut => write!(out, "timed out"),
        }
    }
}

impl std::error::Error for Outcome {}

impl Report {
    pub fn new(target: &Target, job: Option<&Job>, outcome: Result<Outcome>) -> Result<Self> {
        let outcome = outcome.or_else(anyhow::Error::downcast)?;
        let (job, sent) = (job.map(|job| job.id.clone()), job.is_some() || target.has_sent);
        Ok(Self { outcome, session_id: target.live.id.clone(), job, sent })
    }

    /// What happened, and what to do about it.
    pub fn message(&self) -> String {
        let (outcome, name) = (&self.outcome, crate::sessions::core::session::short_id(&self.session_id));
        let attach = format!("Answer with `claude-sessions attach {name}`.");
        match outcome {
            Outcome::NeedsYou { .. } if self.sent => format!("{outcome}\n{attach}"),
            Outcome::NeedsYou { .. } => format!("{outcome}\nNothing was sent. {attach}"),
            Outcome::TimedOut if self.sent => {
                format!("{outcome}; `claude-sessions wait {name}` gets the answer")
            }
            Outcome::TimedOut => format!("{outcome} while Claude was busy; nothing was sent"),
            _ => outcome.to_string(),
        }
    }

    pub fn print(&self, as_json: bool) -> Result<u8> {
        let mut out = io::stdout();
        match (&self.outcome, &self.job) {
            _ if as_json => writeln!(out, "{}", serde_json::to_string(self)?)?,
            (Outcome::Accepted, None) => {}
            (Outcome::Accepted, Some(job)) => writeln!(out, "{job}")?,
            (Outcome::Answered { answer }, _) if out.is_terminal() => writeln!(out, "{}", printable(answer))?,
            (Outcome::Answered { answer }, _) => writeln!(out, "{answer}")?,
            _ => eprintln!("claude-sessions: {}", printable(&self.message())),
        }
        Ok(self.outcome.exit_code())
    }
}

fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), " ")
}
