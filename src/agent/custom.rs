//! Any other agent, through the events that docs/agents.md describes.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::feed::{Conversation, Feed};
use super::progress::{Progress, dialog, failure};
use super::signal::{Signal, text_at};
use super::source::Source;
use crate::state::Ending;

const EVENTS: [&str; 7] = ["start", "running", "question", "plan", "done", "error", "interrupted"];
const LONGEST_NAME: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Custom {
    pub name: String,
    progress: Progress,
}

impl Custom {
    /// For the agent that this event names. The error says what is wrong with the event.
    pub fn for_event(payload: &Value) -> Result<Self> {
        let name = text_at(payload, "/agent");
        let is_plain = |character: char| character.is_ascii_alphanumeric() || "-_.".contains(character);
        if name.is_empty() || name.len() > LONGEST_NAME || !name.chars().all(is_plain) {
            bail!(r#""agent" must be a name of up to {LONGEST_NAME} letters, digits, dots and dashes"#);
        }
        if !EVENTS.contains(&text_at(payload, "/event")) {
            bail!(r#""event" must be one of {}"#, EVENTS.join(", "));
        }
        if !payload["tasks"].is_null() && !payload["tasks"].is_u64() {
            bail!(r#""tasks" must be a whole number"#);
        }
        Ok(Self { name: name.into(), ..Self::default() })
    }
}

impl Source for Custom {
    fn take(&mut self, signal: &Signal, feed: &mut Feed) {
        let progress = &mut self.progress;
        match signal.kind() {
            "start" => {
                progress.set_tasks(0, 0, feed);
                progress.start(feed);
            }
            "running" => {
                progress.work(feed);
                progress.set_dialog(None, feed);
            }
            kind @ ("question" | "plan") => {
                progress.work(feed);
                progress.set_dialog(Some(dialog(signal.word("detail"), kind == "plan")), feed);
            }
            "done" => {
                // Some agents can report nothing but the end of a turn.
                progress.work(feed);
                progress.set_tasks(signal.count("tasks"), 0, feed);
                progress.end(Ending::Finished, feed);
            }
            "error" => progress.end(failure(signal.word("detail")), feed),
            "interrupted" => progress.end(Ending::Interrupted, feed),
            _ => {}
        }
    }

    fn read_hook(&mut self, _: &str, payload: &Value, conversation: &mut Conversation, feed: &mut Feed) {
        conversation.update(Conversation::from_fields(payload, "/session"));
        let signal = Signal::new(text_at(payload, "/event"));
        self.send(signal.with_fields(payload, &[("detail", "/detail"), ("tasks", "/tasks")]), feed);
    }
}
