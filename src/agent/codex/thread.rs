//! What a thread's rollout file says about its latest turn, and about what outlives that turn.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::home::{Home, thread_id};
use crate::agent::log_file::LogFile;
use crate::agent::signal::text_at;
use crate::agent::timestamp;
use crate::state::Millis;
use crate::system;

/// How much of a rollout is read when it is first met.
const RECENT_BYTES: u64 = 4 << 20;
/// How long after a subagent's start its rollout may yet appear.
const ROLLOUT_TIMEOUT: Millis = 30_000;
const LINES: [&str; 7] = [
    r#""task_started""#,
    r#""task_complete""#,
    r#""turn_aborted""#,
    r#""type":"function_call"#,
    r#""type":"CommandExecution""#,
    r#""type":"CollabAgentToolCall""#,
    r#""type":"Plan""#,
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Thread {
    rollout: LogFile,
    /// Earlier lines are about work that has ended with its process.
    since: Millis,
    pub turn: Turn,
    /// The calls whose commands still run.
    shells: HashSet<String>,
    /// Esc leaves a command running, if it had started. Nothing says whether it had, so these count for one turn.
    interrupted_shells: HashSet<String>,
    /// Those that are at work.
    subagents: Vec<Thread>,
    /// Those whose rollouts have yet to appear. On a busy machine, that can be after this thread's turn has ended.
    starting_subagents: Vec<Spawn>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Spawn {
    id: String,
    at: Millis,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub started: Option<Millis>,
    pub ended: Option<Millis>,
    /// `finished`, `plan`, `interrupted` or `failed`.
    pub outcome: String,
    pub error: String,
    /// The call whose question is open.
    pub question: Option<String>,
    /// When a tool last gave its result.
    pub latest_result: Millis,
}

impl Thread {
    pub fn new(rollout: PathBuf, since: Millis) -> Self {
        Self { rollout: LogFile::near_end(rollout, RECENT_BYTES), since, ..Self::default() }
    }

    pub fn path(&self) -> &Path {
        &self.rollout.path
    }

    pub fn id(&self) -> &str {
        thread_id(self.path())
    }

    pub fn shells(&self) -> usize {
        self.shells.len() + self.interrupted_shells.len()
    }

    pub fn subagents(&self) -> usize {
        self.subagents.len() + self.starting_subagents.len()
    }

    /// Whether a file is missing that cannot be watched, because its name is not known.
    pub fn awaits_rollout(&self) -> bool {
        !self.starting_subagents.is_empty()
    }

    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.subagents.iter().chain([self]).map(|thread| thread.path().to_owned())
    }

    pub fn read(&mut self, home: &Home) {
        let mut rollout = std::mem::take(&mut self.rollout);
        rollout.read(&LINES, |line| {
            let at = timestamp::parse_millis(text_at(line, "/timestamp")).map_or(0, |at| at as Millis);
            if at >= self.since {
                self.take(&line["payload"], at);
            }
        });
        self.rollout = rollout;
        for spawn in std::mem::take(&mut self.starting_subagents) {
            match home.rollout_of(&spawn.id) {
                Some(rollout) => self.subagents.push(Self::new(rollout, spawn.at)),
                None if system::now() < spawn.at + ROLLOUT_TIMEOUT => self.starting_subagents.push(spawn),
                None => {}
            }
        }
        self.subagents.iter_mut().for_each(|subagent| subagent.read(home));
        self.subagents.retain(|subagent| subagent.turn.ended.is_none());
    }

    fn take(&mut self, payload: &Value, at: Millis) {
        let call = text_at(payload, "/call_id");
        match (text_at(payload, "/type"), text_at(payload, "/name")) {
            ("task_started", _) => {
                self.turn = Turn { started: Some(at), ..Turn::default() };
                self.interrupted_shells.clear();
            }
            ("task_complete", _) if payload["error"].is_object() => {
                self.end_turn("failed", at);
                let kind = text_at(payload, "/error/codex_error_info");
                self.turn.error = if kind == "other" { String::new() } else { kind.into() };
            }
            ("task_complete", _) => {
                self.end_turn(if self.turn.outcome == "plan" { "plan" } else { "finished" }, at)
            }
            ("turn_aborted", _) => self.end_turn("interrupted", at),
            ("function_call", "exec_command") => {
                self.shells.insert(call.into());
            }
            ("function_call", "request_user_input") => self.turn.question = Some(call.into()),
            ("function_call_output", _) => self.take_result(call, text_at(payload, "/output"), at),
            ("item_completed", _) => self.take_item(payload),
            _ => {}
        }
    }

    fn end_turn(&mut self, outcome: &str, at: Millis) {
        self.turn.outcome = outcome.into();
        self.turn.ended = Some(at);
        self.turn.question = None;
    }

    fn take_result(&mut self, call: &str, output: &str, at: Millis) {
        self.turn.latest_result = at;
        self.turn.question.take_if(|question| question == call);
        let header = output.split("\nOutput:").next().unwrap_or_default();
        if header.contains("Process running with session ID") {
            return;
        }
        if self.shells.remove(call) && header.contains("aborted by user") {
            self.interrupted_shells.insert(call.into());
        }
    }

    fn take_item(&mut self, payload: &Value) {
        let item = &payload["item"];
        match text_at(item, "/type") {
            "Plan" => self.turn.outcome = "plan".into(),
            "CommandExecution" => {
                self.shells.remove(text_at(item, "/id"));
                self.interrupted_shells.remove(text_at(item, "/id"));
            }
            "CollabAgentToolCall" if matches!(text_at(item, "/tool"), "spawn_agent" | "send_input") => {
                let at = payload["started_at_ms"].as_u64().unwrap_or(self.since);
                for id in
                    item["receiver_thread_ids"].as_array().into_iter().flatten().filter_map(Value::as_str)
                {
                    self.subagents.retain(|subagent| subagent.id() != id);
                    self.starting_subagents.retain(|spawn| spawn.id != id);
                    self.starting_subagents.push(Spawn { id: id.into(), at });
                }
            }
            _ => {}
        }
    }
}
