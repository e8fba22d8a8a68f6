//! What the model answers.

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

/// One answer, built in Rust or read from a scenario's JSON.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reply {
    pub(super) on: String,
    pub(super) repeat: bool,
    pub(super) say: Option<String>,
    pub(super) hold: Option<String>,
    pub(super) then: String,
    pub(super) tools: Vec<ToolCall>,
    pub(super) error: Option<u16>,
    pub(super) input_tokens: Option<u64>,
    /// It answers a request that is no part of a turn, such as one for a summary.
    pub(crate) side: bool,
    /// The connection drops after the hold.
    pub(super) cut: bool,
    pub(super) stop_reason: Option<String>,
    /// Those of an error. A value `now+N` becomes the Unix time in N seconds.
    pub(super) headers: std::collections::BTreeMap<String, String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ToolCall {
    pub id: String,
    pub name: String,
    pub input: Value,
}

impl Reply {
    /// An empty reply. In a script it answers the first request whose [`news`](super::Request::news) hold `text`.
    pub fn on(text: &str) -> Self {
        Self { on: text.to_owned(), ..Self::default() }
    }

    /// A plain answer. In a script it answers any request.
    pub fn text(text: &str) -> Self {
        Self::default().say(text)
    }

    /// Stays in the script after use.
    pub fn repeat(self) -> Self {
        Self { repeat: true, ..self }
    }

    pub fn say(self, text: &str) -> Self {
        Self { say: Some(text.to_owned()), ..self }
    }

    /// Keeps the stream open until the gate is released. What was said gets a blank line, so that it is drawn.
    pub fn hold(self, gate: &str) -> Self {
        Self { hold: Some(gate.to_owned()), ..self }
    }

    /// Text that follows the hold.
    pub fn then(self, text: &str) -> Self {
        Self { then: text.to_owned(), ..self }
    }

    /// Calls a tool. The request that carries the result has `id` in its news.
    ///
    /// A string `re:PATTERN` in `input` becomes the pattern's last capture in the conversation.
    pub fn tool(mut self, id: &str, name: &str, input: Value) -> Self {
        self.tools.push(ToolCall { id: id.to_owned(), name: name.to_owned(), input });
        self
    }

    /// Calls Bash. `job GATE` is allowed and `risky-job GATE` needs permission; both last until the gate's release.
    pub fn bash(self, id: &str, command: &str) -> Self {
        self.tool(id, "Bash", serde_json::json!({ "command": command }))
    }

    /// Fails with this HTTP status. Claude Code retries some statuses once, so add [`Reply::repeat`].
    pub fn error(self, status: u16) -> Self {
        Self { error: Some(status), ..self }
    }

    pub fn input_tokens(self, count: u64) -> Self {
        Self { input_tokens: Some(count), ..self }
    }
}

/// Fills in the ids and paths that Claude Code makes up.
pub(super) fn with_captures(input: &Value, conversation: &Value) -> Value {
    match input {
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| (key.clone(), with_captures(value, conversation))).collect()
        }
        Value::Array(items) => items.iter().map(|item| with_captures(item, conversation)).collect(),
        Value::String(text) if text.starts_with("re:") => {
            let conversation = conversation.to_string();
            let last = Regex::new(&text[3..]).unwrap().captures_iter(&conversation).last();
            last.as_ref().map_or("no-match", |captures| &captures[1]).into()
        }
        other => other.clone(),
    }
}
