//! Telling the caller of an outcome: as text, as JSON and as an exit code.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use serde_json::{Value, json};

use super::driver::Driver;
use super::job::Job;
use super::outcome::Outcome;
use super::question::Question;
use crate::agent::claude::screen::DialogKind;
use crate::sessions::core::session::{Session, short_id};
use crate::text;

pub struct Report {
    pub outcome: Outcome,
    session_id: Option<String>,
    pub name: Option<String>,
    job: Option<String>,
    /// If not, it is safe to send the text again.
    pub sent: bool,
}

impl Report {
    pub fn new(driver: &Driver, job: Option<&Job>, outcome: Result<Outcome>) -> Self {
        let report = Self::of_session(&driver.session, job, outcome.unwrap_or_else(Outcome::from));
        Self { sent: report.sent || driver.has_sent, ..report }
    }

    pub fn of_session(session: &Session, job: Option<&Job>, outcome: Outcome) -> Self {
        Self {
            outcome,
            session_id: Some(session.id.clone()),
            name: Some(session.label().into()),
            job: job.map(|job| job.id.clone()),
            sent: job.is_some(),
        }
    }

    /// For a failure before a session was found.
    pub fn before_start(error: anyhow::Error) -> Self {
        Self { outcome: error.into(), session_id: None, name: None, job: None, sent: false }
    }

    /// What happened, and what to do about it.
    pub fn message(&self) -> String {
        let outcome = &self.outcome;
        let id = short_id(self.session_id.as_deref().unwrap_or_default());
        match outcome {
            Outcome::NeedsYou(question) => {
                let unsent = if self.sent { "" } else { "Nothing was sent. " };
                let command = match question.choices.is_empty() {
                    true => format!("attach {id}"),
                    false => format!("answer {id} yes|no|N"),
                };
                format!("{outcome}\n{unsent}Answer with `claude-sessions {command}`.")
            }
            Outcome::TimedOut if self.sent => {
                format!("{outcome}; `claude-sessions wait {id}` gets the answer")
            }
            Outcome::TimedOut => format!("{outcome}; nothing was sent"),
            _ => outcome.to_string(),
        }
    }

    pub fn to_json(&self) -> Value {
        let mut fields = match &self.outcome {
            Outcome::Answered(answer) => json!({ "answer": answer }),
            Outcome::ApiError(error) | Outcome::Failed(error) => json!({ "error": error }),
            Outcome::NeedsYou(question) => {
                json!({ "tool": question.tool, "question": with_labels(question), "dialog": question })
            }
            _ => json!({}),
        };
        fields["outcome"] = self.outcome.name().into();
        fields["session_id"] = json!(self.session_id);
        fields["name"] = json!(self.name);
        fields["job"] = json!(self.job);
        fields["sent"] = self.sent.into();
        fields
    }

    /// Returns the exit code.
    pub fn print(&self, as_json: bool) -> Result<u8> {
        let mut out = io::stdout();
        let code = self.outcome.exit_code();
        match (&self.outcome, &self.job) {
            _ if as_json => writeln!(out, "{}", self.to_json())?,
            (Outcome::Accepted, Some(job)) => writeln!(out, "{job}")?,
            (Outcome::Answered(answer), _) if out.is_terminal() => writeln!(out, "{}", printable(answer))?,
            (Outcome::Answered(answer), _) => writeln!(out, "{answer}")?,
            _ => {}
        }
        if code == 1 || code != 0 && !as_json {
            eprintln!("claude-sessions: {}", printable(&self.message()));
        }
        Ok(code)
    }
}

/// Such as `Which colour? (Red / Blue)`.
fn with_labels(question: &Question) -> String {
    let offered = question.text_choice.map_or(question.choices.len(), |number| number - 1);
    match question.kind {
        DialogKind::Question => format!("{} ({})", question.text, question.choices[..offered].join(" / ")),
        _ => question.text.clone(),
    }
}

fn printable(text: &str) -> String {
    let line = |line: &str| line.split('\t').map(text::one_line).collect::<Vec<_>>().join("\t");
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}
