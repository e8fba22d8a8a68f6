//! Printing what one session does, as JSON Lines.

use std::collections::HashMap;
use std::io::{self, Write};

use anyhow::Result;
use serde_json::{Value, json};

use crate::agent::claude::history::{ConversationEvent, EventKind};
use crate::sessions::core::drive::{self, Driver, Job, Progress, Report, wait};
use crate::sessions::core::session::Session;
use crate::state::Millis;
use crate::{system, text};

/// A tool's input and output can be whole files.
const LONGEST_SUMMARY: usize = 200;

#[derive(Default)]
pub struct EventPrinter {
    pub job: Option<String>,
    session_id: String,
    name: String,
    state: &'static str,
    question_id: Option<String>,
    /// The names of the tools that are running, by the id of the call.
    tools: HashMap<String, Option<String>>,
}

impl EventPrinter {
    /// Ends with the job's `result`.
    pub fn follow_job(&mut self, driver: &mut Driver, job: &mut Job) -> Result<Report> {
        self.job = Some(job.id.clone());
        let print = |driver: &Driver, progress: &Progress, events| {
            self.events(&driver.session, events)?;
            self.state(&Session { state: progress.state, since: progress.since, ..driver.session.clone() })
        };
        let outcome = wait::follow(driver, job, print);
        let report = Report::new(driver, Some(job), outcome);
        self.result(&report).map(|()| report)
    }

    pub fn result(&self, report: &Report) -> Result<()> {
        let mut fields = report.to_json();
        if report.outcome.exit_code() != 0 {
            fields["message"] = report.message().into();
        }
        self.line("result", None, fields)
    }

    pub fn events(&mut self, session: &Session, events: Vec<ConversationEvent>) -> Result<()> {
        self.name_lines_after(session);
        events.into_iter().try_for_each(|event| self.event(event))
    }

    /// Prints the session's state and its question, each only if it has changed.
    pub fn state(&mut self, session: &Session) -> Result<()> {
        self.name_lines_after(session);
        self.state_named(session.state.name(), session.since)?;
        let question = drive::question(session);
        let id = question.as_ref().map(|question| question.id.clone());
        if let Some(question) = question
            && id != self.question_id
        {
            self.line(
                "question",
                None,
                json!({ "summary": summary(&question.summary()), "question": question }),
            )?;
        }
        self.question_id = id;
        Ok(())
    }

    pub fn is_asking(&self) -> bool {
        self.question_id.is_some()
    }

    pub fn gone(&mut self) -> Result<()> {
        self.state_named("gone", system::now())
    }

    fn name_lines_after(&mut self, session: &Session) {
        self.session_id.clone_from(&session.id);
        self.name = session.label().into();
    }

    fn state_named(&mut self, state: &'static str, since: Millis) -> Result<()> {
        if std::mem::replace(&mut self.state, state) == state {
            return Ok(());
        }
        self.line("state", Some(since as i64 / 1000), json!({ "state": state }))
    }

    fn event(
        &mut self,
        ConversationEvent { kind, time, text, tool, tool_use_id, failed }: ConversationEvent,
    ) -> Result<()> {
        let call = tool_use_id.unwrap_or_default();
        let summary = summary(&text);
        let (name, fields) = match kind {
            EventKind::Thinking => return Ok(()),
            EventKind::Prompt => ("prompt", json!({ "summary": summary })),
            EventKind::Reply => ("text", json!({ "text": text })),
            EventKind::Notice => ("notice", json!({ "summary": summary })),
            EventKind::Error => ("error", json!({ "summary": summary })),
            EventKind::Tool => {
                self.tools.insert(call.clone(), tool.clone());
                ("tool_start", json!({ "call": call, "tool": tool, "summary": summary }))
            }
            EventKind::Result => {
                let tool = self.tools.remove(&call).flatten();
                ("tool_end", json!({ "call": call, "tool": tool, "summary": summary, "failed": failed }))
            }
        };
        self.line(name, time, fields)
    }

    fn line(&self, event: &str, time: Option<i64>, mut fields: Value) -> Result<()> {
        fields["event"] = event.into();
        fields["time"] = time.unwrap_or(system::now() as i64 / 1000).into();
        fields["job"] = json!(self.job);
        if !self.session_id.is_empty() {
            fields["session_id"] = json!(self.session_id);
            fields["name"] = json!(self.name);
        }
        Ok(io::stdout().write_all(format!("{fields}\n").as_bytes())?)
    }
}

fn summary(text: &str) -> String {
    // Cut first, so that the time does not grow with a tool's output. The margin is for characters without width.
    let end = text.char_indices().nth(8 * LONGEST_SUMMARY).map_or(text.len(), |(index, _)| index);
    text::fit(&text[..end], LONGEST_SUMMARY)
}
