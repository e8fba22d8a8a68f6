//! One thing that an agent has said, reduced to the few words that its adapter acts on.
//!
//! An adapter acts on nothing else, so a trace of these replays exactly, and holds no prompt or answer.

use std::fmt;

use serde_json::{Map, Value};

use crate::state::Activity;

/// No id or name of an agent's own is longer.
const LONGEST_WORD: usize = 80;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signal(Map<String, Value>);

impl Signal {
    pub fn new(kind: &str) -> Self {
        Self::default().with("kind", kind)
    }

    /// Reads what [`fmt::Display`] wrote.
    pub fn parse(json: &str) -> Option<Self> {
        serde_json::from_str::<Value>(json).ok()?.as_object().cloned().map(Self)
    }

    /// What a pane's title says. `None` if it is not the agent's.
    pub fn of_title(activity: Option<Activity>) -> Self {
        Self::new("title").with("activity", serde_json::to_value(activity).unwrap_or_default())
    }

    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        match value.into() {
            Value::Null | Value::Bool(false) | Value::Array(_) | Value::Object(_) => {}
            Value::String(text) if text.is_empty() || text.len() > LONGEST_WORD => {}
            value => {
                self.0.insert(name.to_owned(), value);
            }
        }
        self
    }

    /// Adds fields of `json`, each given as its name here and its JSON pointer there.
    pub fn with_fields(self, json: &Value, fields: &[(&str, &str)]) -> Self {
        fields.iter().fold(self, |signal, (name, pointer)| signal.with(name, json.pointer(pointer).cloned()))
    }

    pub fn kind(&self) -> &str {
        self.word("kind")
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Empty if it is missing.
    pub fn word(&self, name: &str) -> &str {
        self.0.get(name).and_then(Value::as_str).unwrap_or_default()
    }

    /// Zero if it is missing.
    pub fn count(&self, name: &str) -> usize {
        self.0.get(name).and_then(Value::as_u64).unwrap_or_default() as usize
    }

    pub fn activity(&self) -> Option<Activity> {
        serde_json::from_value(self.0.get("activity")?.clone()).ok()
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        Value::Object(self.0.clone()).fmt(formatter)
    }
}

/// The text at a JSON pointer. Empty if there is none.
pub fn text_at<'a>(json: &'a Value, pointer: &str) -> &'a str {
    json.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

/// The number that follows `label` in `text`.
pub fn number_after(text: &str, label: &str) -> Option<u32> {
    text.split_once(label)?.1.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}
