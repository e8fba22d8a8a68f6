//! What a line means to someone reading the conversation.

use serde::{Deserialize, Serialize};

use super::{Block, Field, Kind, Record};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Prompt,
    Thinking,
    /// A tool call
    Tool,
    /// What a tool answered
    Result,
    Reply,
    /// Slash commands, interrupts, compaction and notifications
    Notice,
    /// API and hook errors
    Error,
}

/// `text` and `tool` are untrusted: they may hold newlines and escape sequences.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Event {
    pub kind: EventKind,
    pub time: Option<i64>,
    pub text: String,
    /// The tool's name, on a call.
    pub tool: Option<String>,
    /// What ties a result to its call.
    pub tool_use_id: Option<String>,
    pub failed: bool,
}

const INTERRUPT: &str = "[Request interrupted";

impl Event {
    pub fn is_interrupt(&self) -> bool {
        self.kind == EventKind::Notice && self.text.starts_with(INTERRUPT)
    }
}

/// The input that says most about a tool call, best first.
const TELLING_INPUTS: [&str; 9] =
    ["command", "file_path", "pattern", "url", "query", "subject", "description", "skill", "path"];

impl Record<'_> {
    /// The kinds of line that can hold events.
    pub const EVENTFUL: [Kind; 4] = [Kind::User, Kind::Assistant, Kind::System, Kind::Attachment];

    /// What the user asked, if this line is a prompt to the main conversation.
    pub fn prompt(&self) -> Option<String> {
        if self.kind != Kind::User || self.is_sidechain.is_true() {
            return None;
        }
        self.user_text().and_then(|(kind, text)| (kind == EventKind::Prompt).then_some(text))
    }

    pub fn events(&self) -> Vec<Event> {
        let time = self.time();
        let event = |kind, text| Event { kind, time, text, tool: None, tool_use_id: None, failed: false };
        let from_block = |block: &Block| match &*block.kind.text() {
            "text" if self.kind == Kind::Assistant => Some(event(EventKind::Reply, block.text.text().into())),
            "thinking" => Some(event(EventKind::Thinking, block.thinking.text().into())),
            "tool_use" => Some(Event {
                tool: Some(block.name.text().into()),
                tool_use_id: Some(block.id.text().into()),
                ..event(EventKind::Tool, describe_input(block.input))
            }),
            "tool_result" => Some(Event {
                tool_use_id: Some(block.tool_use_id.text().into()),
                failed: block.is_error.is_true(),
                ..event(EventKind::Result, block.content.content_text())
            }),
            _ => None,
        };
        if self.is_api_error_message.is_true() {
            return vec![event(EventKind::Error, self.message.text().into())];
        }
        let mut events: Vec<Event> = self.message.blocks().iter().filter_map(from_block).collect();
        events.extend(self.own_text().map(|(kind, text)| event(kind, text)));
        events.extend(self.hook_errors().into_iter().map(|text| event(EventKind::Error, text)));
        events.retain(|event| event.tool_use_id.is_some() || !event.text.trim().is_empty());
        events
    }

    pub fn hook_errors(&self) -> Vec<String> {
        let hook = self.attachment;
        if self.kind == Kind::Attachment && hook.member("type").text() == "hook_non_blocking_error" {
            // A Stop hook's error is repeated in the summary line that follows.
            if hook.member("hookEvent").text() != "Stop" {
                return vec![format!(
                    "{} hook: {}",
                    hook.member("hookName").text(),
                    hook.member("stderr").text()
                )];
            }
        }
        let errors: Vec<Field> = self.hook_errors.get().unwrap_or_default();
        errors.into_iter().map(|error| format!("Stop hook: {}", error.text())).collect()
    }

    fn own_text(&self) -> Option<(EventKind, String)> {
        match self.kind {
            Kind::User => self.user_text(),
            Kind::Assistant if self.message.blocks().is_empty() => {
                Some((EventKind::Reply, self.message.text().into()))
            }
            Kind::Attachment if self.attachment.member("type").text() == "queued_command" => {
                classify(&self.attachment.member("prompt").content_text())
            }
            Kind::System if self.subtype.text() == "compact_boundary" => Some((
                EventKind::Notice,
                format!("Compacted ({})", self.compact_metadata.member("trigger").text()),
            )),
            _ => None,
        }
    }

    fn user_text(&self) -> Option<(EventKind, String)> {
        let is_result = self.message.blocks().iter().any(|block| block.kind.text() == "tool_result");
        if is_result || self.is_meta.is_true() || self.is_compact_summary.is_true() {
            return None;
        }
        let (kind, text) = classify(&self.message.text())?;
        Some(match &*self.origin.member("kind").text() {
            "" => (kind, text),
            "human" => (EventKind::Prompt, text),
            _ => (EventKind::Notice, text),
        })
    }
}

/// Claude Code files its own notes as user lines, marked only by how they start.
fn classify(text: &str) -> Option<(EventKind, String)> {
    let text = text.trim();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| text.starts_with(prefix));
    let command =
        || format!("{} {}", tagged(text, "command-name"), tagged(text, "command-args")).trim().to_owned();
    if text.is_empty() || starts(&["<local-command-", "<bash-std", "<system-reminder>"]) {
        None
    } else if starts(&["<command-message>"]) {
        // A skill or custom command, which goes to the model. Built-in ones start with their name.
        Some((EventKind::Prompt, command()))
    } else if starts(&["<command-name>"]) {
        Some((EventKind::Notice, command()))
    } else if starts(&["<bash-input>"]) {
        Some((EventKind::Notice, format!("! {}", tagged(text, "bash-input"))))
    } else if starts(&["<task-notification>"]) {
        Some((EventKind::Notice, tagged(text, "summary").into()))
    } else if starts(&[INTERRUPT]) {
        Some((EventKind::Notice, text.into()))
    } else {
        Some((EventKind::Prompt, text.into()))
    }
}

fn tagged<'a>(text: &'a str, tag: &str) -> &'a str {
    let rest = text.split_once(&format!("<{tag}>")).map_or("", |(_, rest)| rest);
    rest.split_once(&format!("</{tag}>")).map_or(rest, |(inside, _)| inside)
}

fn describe_input(input: Field) -> String {
    let members: std::collections::BTreeMap<String, Field> = input.get().unwrap_or_default();
    let mut telling = TELLING_INPUTS.iter().filter_map(|key| members.get(*key)).map(|value| value.text());
    telling.find(|text| !text.is_empty()).unwrap_or(input.json().into()).into_owned()
}
