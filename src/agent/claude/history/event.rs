//! What a line means to someone reading the conversation.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::field::Field;
use super::record::{Block, LineType, ParsedLine, content_text};
use super::role::{LineRole, inside_tag, role_of_text};
use super::tool::{describe_input, takes_file};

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
pub struct ConversationEvent {
    pub kind: EventKind,
    pub time: Option<i64>,
    pub text: String,
    /// The tool's name, on a call.
    pub tool: Option<String>,
    /// What ties a result to its call.
    pub tool_use_id: Option<String>,
    pub failed: bool,
}

impl ConversationEvent {
    /// The file that a tool call reads or changes.
    pub fn file(&self) -> Option<&Path> {
        takes_file(self.tool.as_deref()?).then(|| Path::new(&self.text))
    }

    pub fn is_interrupt(&self) -> bool {
        self.kind == EventKind::Notice && role_of_text(&self.text) == LineRole::Interrupt
    }
}

impl ParsedLine<'_> {
    /// The kinds of line that can hold events.
    pub const EVENTFUL: [LineType; 4] =
        [LineType::User, LineType::Assistant, LineType::System, LineType::Attachment];

    /// What the user asked, if this line is a prompt to the main conversation.
    pub fn prompt(&self) -> Option<String> {
        let is_prompt = self.role() == LineRole::Prompt && !self.is_sidechain.is_true();
        is_prompt.then(|| without_markup(&self.message.text()))
    }

    pub fn events(&self) -> Vec<ConversationEvent> {
        let time = self.time();
        let event =
            |kind, text| ConversationEvent { kind, time, text, tool: None, tool_use_id: None, failed: false };
        let from_block = |block: &Block| match &*block.kind.text() {
            "text" if self.is_reply() => Some(event(EventKind::Reply, block.text.text().into())),
            "thinking" => Some(event(EventKind::Thinking, block.thinking.text().into())),
            "tool_use" => Some(ConversationEvent {
                tool: Some(block.name.text().into()),
                tool_use_id: Some(block.id.text().into()),
                ..event(EventKind::Tool, describe_input(block.input))
            }),
            "tool_result" => Some(ConversationEvent {
                tool_use_id: Some(block.tool_use_id.text().into()),
                failed: block.is_error.is_true(),
                ..event(EventKind::Result, content_text(block.content))
            }),
            _ => None,
        };
        let mut events: Vec<ConversationEvent> =
            self.message.blocks().iter().filter_map(from_block).collect();
        events.extend(self.whole_line_event().map(|(kind, text)| event(kind, text)));
        events.extend(self.hook_errors().into_iter().map(|text| event(EventKind::Error, text)));
        events.retain(|event| event.tool_use_id.is_some() || !event.text.trim().is_empty());
        events
    }

    pub fn hook_errors(&self) -> Vec<String> {
        let hook = self.attachment;
        if self.kind == LineType::Attachment && hook.member("type").text() == "hook_non_blocking_error" {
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

    /// The event that the line itself stands for, as opposed to those of its content blocks.
    fn whole_line_event(&self) -> Option<(EventKind, String)> {
        match (self.kind, self.role()) {
            (_, LineRole::ApiError) => Some((EventKind::Error, self.message.text().into())),
            (_, LineRole::Reply) if self.message.blocks().is_empty() => {
                Some((EventKind::Reply, self.message.text().into()))
            }
            (_, LineRole::Compaction) => {
                let trigger = self.compact_metadata.member("trigger").text();
                Some((EventKind::Notice, format!("Compacted ({trigger})")))
            }
            (LineType::User, role) if !self.is_meta.is_true() => user_event(role, &self.message.text()),
            (LineType::System, role @ LineRole::Command) => user_event(role, &self.content.text()),
            // A message that was sent in the middle of a turn.
            (LineType::Attachment, _) if self.attachment.member("type").text() == "queued_command" => {
                let text = content_text(self.attachment.member("prompt"));
                user_event(role_of_text(text.trim()), &text)
            }
            _ => None,
        }
    }
}

fn user_event(role: LineRole, text: &str) -> Option<(EventKind, String)> {
    let kind = match role {
        LineRole::Prompt => EventKind::Prompt,
        LineRole::Command | LineRole::AgentReport | LineRole::Wakeup | LineRole::Interrupt => {
            EventKind::Notice
        }
        _ => return None,
    };
    Some((kind, without_markup(text)))
}

/// A command as it was typed, or the summary of a notification. Other text is only trimmed.
fn without_markup(text: &str) -> String {
    let text = text.trim();
    let readable = if text.starts_with("<command-message>") || text.starts_with("<command-name>") {
        format!("{} {}", inside_tag(text, "command-name"), inside_tag(text, "command-args"))
    } else if text.starts_with("<bash-input>") {
        format!("! {}", inside_tag(text, "bash-input"))
    } else if text.starts_with("<task-notification>") {
        inside_tag(text, "summary").into()
    } else {
        return text.into();
    };
    readable.trim().into()
}
