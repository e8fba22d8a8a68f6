//! The part that a line plays in a conversation. Every reader of transcripts classifies lines through this file.

use super::field::Field;
use super::record::{Block, LineType, ParsedLine};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineRole {
    /// What a person or a script asked the model. A skill or custom command counts as one.
    Prompt,
    /// A `!` command, or a slash command that Claude Code runs itself.
    Command,
    CommandOutput,
    /// The notification that a background subagent has ended.
    AgentReport,
    /// Anything else that can start a turn, such as the end of a background shell or a loop that is due.
    Wakeup,
    /// One content block of what the model answered: text, thinking or a tool call.
    Reply,
    ToolResult,
    ApiError,
    Interrupt,
    /// The `Stop` hooks have run, and one of them failed or told Claude to go on.
    Objection,
    TurnEnd,
    Compaction,
    Other,
}

impl ParsedLine<'_> {
    pub fn role(&self) -> LineRole {
        match self.kind {
            LineType::Assistant if self.is_api_error_message.is_true() => LineRole::ApiError,
            // Claude Code files some notices of its own as assistant lines.
            LineType::Assistant if self.message.model.text() == "<synthetic>" => LineRole::Other,
            LineType::Assistant => LineRole::Reply,
            LineType::User => self.user_role(),
            LineType::System => self.system_role(),
            _ => LineRole::Other,
        }
    }

    pub fn is_reply(&self) -> bool {
        self.role() == LineRole::Reply
    }

    fn user_role(&self) -> LineRole {
        if self.message.blocks().iter().any(Block::is_tool_result) {
            return LineRole::ToolResult;
        }
        let text = self.message.text();
        let text = text.trim();
        if self.is_meta.is_true() {
            return if text.starts_with("<local-command-std") {
                LineRole::CommandOutput
            } else {
                LineRole::Wakeup
            };
        }
        if self.is_compact_summary.is_true() || text.is_empty() {
            return LineRole::Other;
        }
        match (&*self.origin.member("kind").text(), role_of_text(text)) {
            ("human", _) => LineRole::Prompt,
            ("", role) | (_, role @ LineRole::AgentReport) => role,
            _ => LineRole::Wakeup,
        }
    }

    fn system_role(&self) -> LineRole {
        let has_hook_errors = || self.hook_errors.get::<Vec<Field>>().is_some_and(|all| !all.is_empty());
        match &*self.subtype.text() {
            "stop_hook_summary" if has_hook_errors() => LineRole::Objection,
            "stop_hook_summary" | "turn_duration" => LineRole::TurnEnd,
            "local_command" if self.content.text().contains("<command-name>") => LineRole::Command,
            "local_command" => LineRole::CommandOutput,
            "compact_boundary" => LineRole::Compaction,
            _ => LineRole::Other,
        }
    }
}

/// Claude Code files its own notes as user lines. Where a line has no `origin`, only its start tells them apart.
pub(super) fn role_of_text(text: &str) -> LineRole {
    let starts_with = |prefix: &str| text.starts_with(prefix);
    if starts_with("<local-command-std") {
        LineRole::CommandOutput
    } else if starts_with("<command-name>") || starts_with("<bash-input>") {
        LineRole::Command
    } else if starts_with("<task-notification>") {
        if inside_tag(text, "summary").starts_with("Agent ") {
            LineRole::AgentReport
        } else {
            LineRole::Wakeup
        }
    } else if starts_with("[Request interrupted") {
        LineRole::Interrupt
    } else if starts_with("<local-command-")
        || starts_with("<bash-std")
        || (starts_with("<system-reminder>") && text.ends_with("</system-reminder>"))
    {
        LineRole::Other
    } else {
        LineRole::Prompt
    }
}

pub(super) fn inside_tag<'a>(text: &'a str, tag: &str) -> &'a str {
    let rest = text.split_once(&format!("<{tag}>")).map_or("", |(_, rest)| rest);
    rest.split_once(&format!("</{tag}>")).map_or(rest, |(inside, _)| inside)
}
