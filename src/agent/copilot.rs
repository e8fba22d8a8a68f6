//! GitHub Copilot CLI. Its hooks miss approvals, errors and Esc, but its event file has everything, in order.
//! So the hooks do little more than name that file.

use std::collections::HashSet;
use std::env;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::feed::{Conversation, Feed};
use super::log_file::LogFile;
use super::progress::{Progress, dialog, failure};
use super::signal::{Signal, number_after, text_at};
use super::source::Source;
use super::wiring::{Wiring, hook_command};
use crate::state::{Dialog, Ending};
use crate::system::{self, process::Process};

/// None of these can deny a tool. The end of `agentStop` is the only line of the file that says that a turn is over.
const HOOKS: [&str; 4] = ["sessionStart", "userPromptSubmitted", "notification", "agentStop"];
const LINES: [&str; 12] = [
    "user.message",
    "assistant.turn_start",
    "tool.execution_start",
    "tool.execution_complete",
    "permission.requested",
    "permission.completed",
    "subagent.started",
    "subagent.completed",
    "subagent.failed",
    "system.notification",
    "session.error",
    "abort",
];
const FIELDS: [(&str, &str); 10] = [
    ("subagent", "/agentId"),
    ("call", "/data/toolCallId"),
    ("tool", "/data/toolName"),
    ("tool", "/data/permissionRequest/kind"),
    ("request", "/data/requestId"),
    ("is_resolved", "/data/resolvedByHook"),
    ("error", "/data/errorType"),
    ("ended", "/data/kind/shellId"),
    ("ended", "/data/kind/agentId"),
    ("shell", "/data/arguments/shellId"),
];
const PLAN_TOOL: &str = "exit_plan_mode";
/// The key of an MCP server's form, of which only a hook tells.
const FORM: &str = "form";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Copilot {
    progress: Progress,
    events: Option<LogFile>,
    /// Each with the id of its request or tool call.
    dialogs: Vec<(String, Dialog)>,
    shells: HashSet<String>,
    subagents: HashSet<String>,
    /// Those of the subagents that have only to report.
    finished: Vec<String>,
}

/// One file in the folder of hooks, which Copilot loads with no question.
pub fn wiring(program: &Path) -> Wiring {
    let mut hooks = json!({ "version": 1 });
    for event in HOOKS {
        let command = hook_command(program, &format!("copilot {event}"));
        hooks["hooks"][event] = json!([{ "type": "command", "bash": command }]);
    }
    let file = home().join("hooks/claude-status.json");
    let next = "It asks nothing. Sessions that start from now on have a badge.";
    Wiring { root: file.clone(), files: vec![(file, format!("{hooks:#}\n"))], next }
}

fn home() -> PathBuf {
    let named = env::var_os("COPILOT_HOME").filter(|home| !home.is_empty());
    named.map_or_else(|| system::home().join(".copilot"), PathBuf::from)
}

fn signal_of(line: &Value) -> Option<Signal> {
    let kind = match text_at(line, "/type") {
        "hook.end" if text_at(line, "/data/hookType") == "agentStop" => "stopped",
        kind if LINES.contains(&kind) => kind,
        _ => return None,
    };
    // A shell's result ends with a note, such as `<command started in background with shellId: 4>`.
    let note = text_at(line, "/data/result/content").lines().last().unwrap_or_default();
    let shell = number_after(note, "shellId: ").map(|id| id.to_string());
    let lives_on = ["in background", "to background", "still running"].iter().any(|it| note.contains(it));
    let signal = Signal::new(kind).with_fields(line, &FIELDS);
    Some(if note.starts_with('<') {
        signal.with(if lives_on { "started" } else { "ended" }, shell)
    } else {
        signal
    })
}

impl Copilot {
    fn take_tasks(&mut self, signal: &Signal) {
        let (subagent, ended) = (signal.word("subagent"), signal.word("ended"));
        match (signal.kind(), signal.word("tool")) {
            ("subagent.started", _) => {
                self.subagents.insert(subagent.into());
            }
            // Its report is about to start a turn, so nothing is done yet.
            ("subagent.completed", _) if !self.progress.in_turn() => self.finished.push(subagent.into()),
            ("subagent.completed" | "subagent.failed", _) => self.subagents.retain(|id| id != subagent),
            ("assistant.turn_start", _) if subagent.is_empty() => {
                let finished = std::mem::take(&mut self.finished);
                self.subagents.retain(|id| !finished.contains(id));
            }
            ("tool.execution_start", "stop_bash") => self.shells.retain(|id| id != signal.word("shell")),
            ("abort", _) => self.subagents.clear(),
            _ if signal.has("started") => {
                self.shells.insert(signal.word("started").into());
            }
            _ => {
                self.shells.remove(ended);
                self.subagents.remove(ended);
            }
        }
    }

    fn read_events(&mut self, feed: &mut Feed) {
        let mut signals = Vec::new();
        let Some(events) = &mut self.events else { return };
        events.read(&[&LINES[..], &["agentStop"]].concat(), |line| signals.extend(signal_of(line)));
        signals.into_iter().for_each(|signal| self.send(signal, feed));
    }

    fn take_dialogs(&mut self, signal: &Signal) {
        let (call, request, tool) = (signal.word("call"), signal.word("request"), signal.word("tool"));
        match signal.kind() {
            "permission.requested" if !signal.has("is_resolved") => {
                self.dialogs.push((request.into(), dialog(tool, false)));
            }
            "tool.execution_start" if matches!(tool, "ask_user" | PLAN_TOOL) => {
                self.dialogs.push((call.into(), dialog(tool, tool == PLAN_TOOL)));
            }
            FORM if self.progress.in_turn() => self.dialogs.push((FORM.into(), dialog("", false))),
            "permission.completed" => self.dialogs.retain(|(id, _)| id != request),
            "tool.execution_complete" | "assistant.turn_start" => {
                self.dialogs.retain(|(id, _)| id != call && id != FORM);
            }
            "abort" | "start" => self.dialogs.clear(),
            "stopped" | "session.error" if self.subagents.is_empty() => self.dialogs.clear(),
            _ => {}
        }
    }
}

impl Source for Copilot {
    fn take(&mut self, signal: &Signal, feed: &mut Feed) {
        self.take_tasks(signal);
        self.take_dialogs(signal);
        let progress = &mut self.progress;
        progress.set_tasks(self.shells.len(), self.subagents.len(), feed);
        match signal.kind() {
            _ if signal.has("subagent") => {}
            "start" => progress.start(feed),
            "user.message" | "assistant.turn_start" => progress.work(feed),
            "system.notification" if signal.has("ended") => progress.work(feed),
            "stopped" => progress.finish_tentatively(feed),
            "session.error" if progress.in_turn() => progress.end(failure(signal.word("error")), feed),
            "abort" => progress.end(Ending::Interrupted, feed),
            _ => {}
        }
        progress.set_dialog(self.dialogs.first().map(|(_, dialog)| dialog.clone()), feed);
    }

    fn read_hook(&mut self, event: &str, payload: &Value, conversation: &mut Conversation, feed: &mut Feed) {
        if event == "notification" {
            if text_at(payload, "/notification_type") == "elicitation_dialog" {
                // Lines from before the form would close it, if they were read after it.
                self.read_events(feed);
                self.send(Signal::new(FORM), feed);
            }
            return;
        }
        // A subagent's hooks name a session of its own.
        let named = Conversation::from_fields(payload, "/sessionId");
        let Some(id) = named.id.clone().filter(|_| payload.get("agentId").is_none()) else { return };
        if named.id != conversation.id {
            let path = home().join("session-state").join(id).join("events.jsonl");
            self.events = Some(LogFile::at_end(path.clone()));
            conversation.update(Conversation { transcript: Some(path), ..named });
            self.send(Signal::new("start"), feed);
        }
    }

    fn read_files(&mut self, _: Process, _: &mut Conversation, feed: &mut Feed) {
        self.read_events(feed);
    }

    fn files(&self) -> Vec<PathBuf> {
        self.events.iter().map(|file| file.path.clone()).collect()
    }
}
