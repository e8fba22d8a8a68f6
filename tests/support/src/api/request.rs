//! What Claude Code asked the model.

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Request {
    /// The JSON as it was sent: `model`, `system`, `messages`, `tools` and so on.
    pub body: Value,
}

impl Request {
    /// The messages after the model's last one, as JSON text: a prompt, tool results or a notification.
    pub fn news(&self) -> String {
        serde_json::to_string(self.new_messages()).unwrap()
    }

    /// The text blocks of the news, as they were sent. Claude Code adds blocks of its own to the user's.
    pub fn texts(&self) -> Vec<&str> {
        let blocks = self.new_messages().iter().flat_map(|message| match &message["content"] {
            Value::Array(blocks) => blocks.iter().map(|block| &block["text"]).collect(),
            text => vec![text],
        });
        blocks.filter_map(Value::as_str).collect()
    }

    /// Requests for a title and the like offer no tools.
    pub(super) fn is_part_of_a_turn(&self) -> bool {
        self.body["tools"].as_array().is_some_and(|tools| !tools.is_empty())
    }

    fn new_messages(&self) -> &[Value] {
        let messages = self.body["messages"].as_array().map_or(&[][..], Vec::as_slice);
        messages.rsplit(|message| message["role"] == "assistant").next().unwrap()
    }
}
