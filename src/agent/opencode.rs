//! OpenCode. Our plugin runs inside it and passes on the events of its bus, which miss nothing.

use std::collections::HashSet;
use std::env;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::feed::{Conversation, Feed};
use super::progress::{Progress, dialog, failure};
use super::signal::{Signal, text_at};
use super::source::Source;
use super::wiring::Wiring;
use crate::state::{Dialog, Ending};
use crate::system;

const PLUGIN: &str = include_str!("../../plugin/agents/opencode.js");
const FIELDS: [(&str, &str); 8] = [
    ("session", "/session"),
    ("is_subagent", "/isSubagent"),
    ("status", "/status"),
    ("request", "/request"),
    ("tool", "/tool"),
    ("is_plan", "/isPlan"),
    ("reply", "/reply"),
    ("error", "/error"),
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OpenCode {
    progress: Progress,
    /// The sessions that are at work. One process can run several.
    sessions: HashSet<String>,
    subagents: HashSet<String>,
    /// Each with the id of its request and of its session.
    dialogs: Vec<(String, String, Dialog)>,
    /// Every turn ends with `idle`. If this is set, that `idle` means an error or an interrupt.
    ending: Option<Ending>,
}

/// One file in the folder of plugins, which OpenCode loads with no question.
pub fn wiring(program: &Path) -> Wiring {
    let config = env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty());
    let config = config.map_or_else(|| system::home().join(".config"), PathBuf::from);
    let file = config.join("opencode/plugins/claude-status.js");
    let text = PLUGIN.replace(r#""claude-status""#, &Value::from(program.to_string_lossy()).to_string());
    let next = "It asks nothing, but its next start installs a package from npm, as it does for any plugin.";
    Wiring { root: file.clone(), files: vec![(file, text)], next }
}

impl OpenCode {
    fn take_status(&mut self, signal: &Signal, feed: &mut Feed) {
        let (session, status) = (signal.word("session"), signal.word("status"));
        let at_work = if signal.has("is_subagent") { &mut self.subagents } else { &mut self.sessions };
        if status == "idle" {
            at_work.remove(session);
            self.dialogs.retain(|(_, asker, _)| asker != session);
        } else {
            at_work.insert(session.into());
        }
        self.progress.set_tasks(0, self.subagents.len(), feed);
        if signal.has("is_subagent") {
            return;
        }
        if status != "idle" {
            // Esc while it waits to try again gives no error.
            self.ending = (status == "retry").then_some(Ending::Interrupted);
            self.progress.work(feed);
        } else if self.sessions.is_empty() {
            self.progress.end(self.ending.take().unwrap_or(Ending::Finished), feed);
        }
    }

    fn take_error(&mut self, error: &str, feed: &mut Feed) {
        let ending = if error == "MessageAbortedError" { Ending::Interrupted } else { failure(error) };
        if self.progress.in_turn() {
            // After some errors, such as a full context, the turn goes on.
            self.ending = Some(ending);
        } else {
            self.progress.end(ending, feed);
        }
    }
}

impl Source for OpenCode {
    fn take(&mut self, signal: &Signal, feed: &mut Feed) {
        let (session, request) = (signal.word("session"), signal.word("request"));
        let is_main = !session.is_empty() && !signal.has("is_subagent");
        match signal.kind() {
            "session.status" => self.take_status(signal, feed),
            "session.error" if is_main => self.take_error(signal.word("error"), feed),
            "permission.asked" | "question.asked" => {
                let dialog = dialog(signal.word("tool"), signal.has("is_plan"));
                self.dialogs.push((request.into(), session.into(), dialog));
            }
            kind @ ("permission.replied" | "question.replied" | "question.rejected") => {
                self.dialogs.retain(|(id, ..)| id != request);
                if is_main && (kind == "question.rejected" || signal.word("reply") == "reject") {
                    self.ending = Some(Ending::Interrupted);
                }
            }
            _ => {}
        }
        self.progress.set_dialog(self.dialogs.first().map(|(.., dialog)| dialog.clone()), feed);
    }

    fn read_hook(&mut self, _: &str, payload: &Value, conversation: &mut Conversation, feed: &mut Feed) {
        let signal = Signal::new(text_at(payload, "/type")).with_fields(payload, &FIELDS);
        if !signal.has("is_subagent") {
            conversation.update(Conversation::from_fields(payload, "/session"));
        }
        self.send(signal, feed);
    }
}
