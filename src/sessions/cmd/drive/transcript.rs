//! The lines of a transcript, by the part that each plays in a job.

use std::io::{self, ErrorKind};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::agent::claude::history::{
    Block, Event, EventKind, Field, Kind, Line, Reader, Record, read_backwards,
};
use crate::state::Millis;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// From a person, or from us.
    Prompt,
    /// A `!` command, or a slash command that Claude Code runs itself.
    Command,
    AgentReport,
    /// What else can start a turn: a shell's end, a loop.
    Wakeup,
    Reply,
    ToolResult,
    ApiError,
    Interrupt,
    /// The `Stop` hooks have run, and one of them objected.
    Objection,
    TurnEnd,
    CommandOutput,
    Other,
}

pub struct Entry {
    pub role: Role,
    pub id: String,
    pub time: Millis,
    /// For a tool call, what it would ask the user.
    pub text: String,
    pub events: Vec<Event>,
}

pub struct Transcript {
    path: PathBuf,
    reader: Reader,
}

impl Transcript {
    pub fn from_start(path: PathBuf) -> Self {
        Self { reader: Reader::new(&path), path }
    }

    pub fn from_end(path: PathBuf) -> Result<Self> {
        let mut transcript = Self::from_start(path);
        transcript.visit(|_| ControlFlow::Continue(()))?;
        Ok(transcript)
    }

    /// The last prompt or command whose id starts so, and the transcript from there on.
    pub fn from_last_start(path: PathBuf, id: &str) -> Result<Option<(Self, Entry)>> {
        let mut found = None;
        let searched = read_backwards(&path, |line| {
            found = line.parse_message().map(|record| Entry::from(&record)).filter(|entry| {
                let is_start = entry.role == Role::Prompt
                    || (entry.role == Role::Command && entry.text.starts_with('!'));
                (is_start || (entry.role == Role::Command && !id.is_empty())) && entry.id.starts_with(id)
            });
            if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        unless_missing(searched, &path)?;
        let Some(start) = found else { return Ok(None) };
        let mut transcript = Self::from_start(path);
        transcript.visit(|line| match line.parse_message() {
            Some(record) if record.uuid.text() == start.id => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        })?;
        Ok(Some((transcript, start)))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What has been added since the last time.
    pub fn read(&mut self) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        self.visit(|line| {
            let record = line.parse(&Record::EVENTFUL).filter(|record| !record.is_sidechain.is_true());
            entries.extend(record.as_ref().map(Entry::from));
            ControlFlow::Continue(())
        })?;
        Ok(entries)
    }

    fn visit(&mut self, each: impl FnMut(Line) -> ControlFlow<()>) -> Result<()> {
        unless_missing(self.reader.read_until(each), &self.path)
    }
}

/// There is no transcript before the first prompt.
fn unless_missing(result: io::Result<()>, path: &Path) -> Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result.with_context(|| format!("cannot read {}", path.display())),
    }
}

impl From<&Record<'_>> for Entry {
    fn from(record: &Record) -> Self {
        let events = record.events();
        let role = role(record, events.first());
        let text = match role {
            Role::Prompt | Role::Reply | Role::ApiError => record
                .message
                .tool_calls()
                .next()
                .and_then(question)
                .unwrap_or_else(|| record.message.text().into()),
            _ => events
                .first()
                .map(|event| event.text.clone())
                .filter(|_| role == Role::Command)
                .unwrap_or_default(),
        };
        let time = record.timestamp.text().parse().map_or(0, |time: jiff::Timestamp| time.as_millisecond());
        Self { role, id: record.uuid.text().into(), time: time as Millis, text, events }
    }
}

fn role(record: &Record, first: Option<&Event>) -> Role {
    let is_report = record.origin.member("kind").text() == "task-notification";
    match (record.kind, first) {
        (Kind::Assistant, _) if record.is_api_error_message.is_true() => Role::ApiError,
        (Kind::Assistant, _) if record.is_reply() => Role::Reply,
        (Kind::System, _) => match &*record.subtype.text() {
            "stop_hook_summary" if record.hook_errors().is_empty() => Role::TurnEnd,
            "stop_hook_summary" => Role::Objection,
            "turn_duration" => Role::TurnEnd,
            "local_command" => Role::CommandOutput,
            _ => Role::Other,
        },
        (Kind::User, Some(event)) => match event.kind {
            EventKind::Result => Role::ToolResult,
            _ if event.is_interrupt() && record.origin.json().is_empty() => Role::Interrupt,
            EventKind::Prompt => Role::Prompt,
            _ if is_report && event.text.starts_with("Agent ") => Role::AgentReport,
            _ if record.origin.json().is_empty() => Role::Command,
            _ => Role::Wakeup,
        },
        (Kind::User, None) if record.message.text().starts_with("<local-command-std") => Role::CommandOutput,
        (Kind::User, None) if record.is_meta.is_true() => Role::Wakeup,
        _ => Role::Other,
    }
}

/// The words of a plan or of questions, with their choices.
fn question(call: &Block) -> Option<String> {
    let with_choices = |question: Field| {
        let options: Vec<Field> = question.member("options").get().unwrap_or_default();
        let labels: Vec<_> = options.iter().map(|option| option.member("label").text()).collect();
        format!("{} ({})", question.member("question").text(), labels.join(" / "))
    };
    match &*call.name.text() {
        "AskUserQuestion" => {
            let questions: Vec<Field> = call.input.member("questions").get()?;
            Some(questions.into_iter().map(with_choices).collect::<Vec<_>>().join("\n"))
        }
        "ExitPlanMode" => Some(call.input.member("plan").text().into()),
        _ => None,
    }
}
