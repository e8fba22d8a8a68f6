//! Following a transcript, wherever Claude Code moves it.

use std::io::{self, ErrorKind};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::agent::claude::history::{
    self, ConversationEvent, EventKind, LineRole, LineType, ParsedLine, Reader, read_backwards,
};
use crate::agent::claude::prompt;
use crate::state::Millis;

const KEPT_OF_A_RESULT: usize = 400;

pub struct TranscriptLine {
    pub role: LineRole,
    pub id: String,
    pub time: Millis,
    /// The text, if a person or a script may have submitted it.
    pub submitted: Option<String>,
    /// Why Claude Code turned down what was submitted.
    pub refusal: Option<String>,
    pub events: Vec<ConversationEvent>,
}

pub struct Transcript(Reader);

impl Transcript {
    pub fn at_start(path: &Path) -> Self {
        Self(Reader::new(current_path(path)))
    }

    pub fn at_end(path: &Path) -> Result<Self> {
        Reader::at_end(current_path(path)).map(Self).with_context(|| cannot_read(path))
    }

    /// The line that starts the job whose id starts so, or else the last job, and the transcript from there on.
    pub fn at_job(path: &Path, id: Option<&str>) -> Result<Option<(Self, TranscriptLine)>> {
        let path = current_path(path);
        let mut found = None;
        let mut from_end = 0;
        // A line's place is counted from the end, so the search is repeated if the file grew meanwhile.
        let length = loop {
            let length = path.metadata().map_or(0, |file| file.len());
            let searched = read_backwards(&path, |line| {
                let kinds = [LineType::User, LineType::System, LineType::Attachment];
                let record = if line.is_tool_result() { None } else { line.parse(&kinds) };
                found = record.as_ref().map(TranscriptLine::from).filter(|line| line.starts_job(id));
                from_end = line.from_end;
                if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            unless_missing(searched, &path)?;
            if found.is_none() || path.metadata().map_or(0, |file| file.len()) == length {
                break length;
            }
        };
        Ok(found.map(|start| (Self(Reader::at(path, (length - from_end + 1).min(length))), start)))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// What has been added since the last time.
    pub fn read(&mut self) -> Result<Vec<TranscriptLine>> {
        if !self.path().exists() {
            self.0.move_to(current_path(self.path()));
        }
        let mut lines = Vec::new();
        let result = self.0.read(|line| {
            let record = line.parse(&ParsedLine::EVENTFUL).filter(|record| !record.is_sidechain.is_true());
            lines.extend(record.as_ref().map(TranscriptLine::from));
        });
        unless_missing(result, self.path())?;
        Ok(lines)
    }
}

fn current_path(path: &Path) -> PathBuf {
    history::moved_to(path).unwrap_or_else(|| path.into())
}

/// There is no transcript before the first prompt.
fn unless_missing(result: io::Result<()>, path: &Path) -> Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result.with_context(|| cannot_read(path)),
    }
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

impl TranscriptLine {
    /// Without an id, a slash command does not count, so that the user's `/status` does not hide the last answer.
    fn starts_job(&self, id: Option<&str>) -> bool {
        let is_shell_command =
            self.role == LineRole::Command && self.events.iter().any(|it| it.text.starts_with('!'));
        match id {
            Some(id) => {
                self.id.starts_with(id) && (self.role == LineRole::Command || self.submitted.is_some())
            }
            None => self.role == LineRole::Prompt || is_shell_command,
        }
    }
}

impl From<&ParsedLine<'_>> for TranscriptLine {
    fn from(record: &ParsedLine) -> Self {
        let role = record.role();
        let mut events = record.events();
        // A tool's output can be a whole file, and only its start is ever shown.
        for event in events.iter_mut().filter(|event| event.kind == EventKind::Result) {
            event.text = event.text.chars().take(KEPT_OF_A_RESULT).collect();
        }
        let is_notification = matches!(role, LineRole::ToolResult | LineRole::AgentReport | LineRole::Wakeup);
        let submitted = match record.kind {
            LineType::User if !is_notification => Some(record.message.text().into()),
            _ => events.iter().find(|event| event.kind == EventKind::Prompt).map(|event| event.text.clone()),
        };
        Self {
            role,
            id: record.uuid.text().into(),
            time: record.millis().unwrap_or(0) as Millis,
            submitted,
            refusal: prompt::refusal(record),
            events,
        }
    }
}
