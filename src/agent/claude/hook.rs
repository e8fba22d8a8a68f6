//! Hook payloads, and the events that they stand for.

use std::env;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;

use anyhow::{Context, Result, bail};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::crons::Cron;
use crate::agent::feed::{Conversation, Meaning};
use crate::state::{Background, Clock, Dialog, Event, Prompt};

/// No payload that matters comes near this: `Stop` holds one answer, the others one batch of tool calls.
const LARGEST_PAYLOAD: usize = 128 << 20;
const FIRST_READ: usize = 4 << 10;
/// A tool's event can carry a whole file. All that we need comes before it, and the rest is left unread.
const HEAD: usize = 32 << 10;

/// The tool whose dialog is a plan to approve.
pub(super) const PLAN_TOOL: &str = "ExitPlanMode";

#[derive(Clone, Debug, PartialEq)]
pub struct Payload {
    pub meaning: Meaning,
    pub conversation: Conversation,
    /// It names the conversation that is being left.
    pub(super) is_session_end: bool,
    /// As far as it was read.
    json: String,
}

/// Top-level fields, each decoded only when asked for: an odd one costs that field and no more.
#[derive(Default)]
struct Fields<'a>(Vec<(String, &'a RawValue)>);

#[derive(Deserialize)]
struct Task {
    #[serde(rename = "type")]
    kind: Option<String>,
    status: Option<String>,
}

/// The process id of the Claude Code that runs this hook. Older versions do not tell it.
pub fn sender_pid() -> Option<u32> {
    env::var("CLAUDE_PID").ok()?.parse().ok()
}

/// Whether that Claude Code has no person at its keyboard, as with `claude -p`.
pub fn sender_is_headless() -> bool {
    env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|entrypoint| entrypoint.starts_with("sdk"))
        || env::var("CLAUDE_CODE_SESSION_ATTENDED").is_ok_and(|attended| attended == "0")
}

/// Claude Code gives this variable to hooks, and not to the commands that the model runs.
pub fn is_run_as_hook() -> bool {
    env::var_os("CLAUDE_PROJECT_DIR").is_some()
}

impl Payload {
    /// Reads one payload, without waiting for the end of the input. `None` if there is no input at all.
    pub fn read(mut input: impl Read, clock: Clock) -> Result<Option<Self>> {
        let mut bytes = vec![0; FIRST_READ];
        let (mut filled, mut tried) = (0, 0);
        loop {
            let count = input.read(&mut bytes[filled..])?;
            filled += count;
            let text = bytes[..filled].trim_ascii();
            if count == 0 {
                return if text.is_empty() { Ok(None) } else { Self::parse(text, clock).map(Some) };
            }
            // Inner braces end a read too. Trying again only after some growth keeps the work linear.
            if text.ends_with(b"}") && filled > tried + tried / 8 {
                if let Ok(payload) = Self::parse(text, clock) {
                    return Ok(Some(payload));
                }
                tried = filled;
            }
            if filled == HEAD
                && let Some(payload) = Self::parse_head(text, clock)
            {
                return Ok(Some(payload));
            }
            if filled == LARGEST_PAYLOAD {
                bail!("the hook's payload is larger than {} MB", LARGEST_PAYLOAD >> 20);
            } else if filled == bytes.len() {
                bytes.resize(filled * 2, 0);
            }
        }
    }

    pub fn parse(json: &[u8], clock: Clock) -> Result<Self> {
        let text = String::from_utf8_lossy(json);
        let mut fields = Fields::default();
        fields.collect(&text).context("the hook's payload is not a JSON object")?;
        Ok(fields.payload(&text, clock))
    }

    /// The fields that were read whole, as a JSON object.
    pub(super) fn complete_fields(&self) -> String {
        let mut fields = Fields::default();
        let _ = fields.collect(&self.json);
        let members: Vec<String> = fields.0.iter().map(|(key, value)| format!("{key:?}:{value}")).collect();
        format!("{{{}}}", members.join(","))
    }

    fn parse_head(json: &[u8], clock: Clock) -> Option<Self> {
        let text = String::from_utf8_lossy(json);
        let mut fields = Fields::default();
        fields.collect(&text).err().filter(serde_json::Error::is_eof)?;
        let is_enough = match fields.word("hook_event_name").as_str() {
            "PostToolBatch" => true,
            "PreToolUse" | "PermissionRequest" | "PostToolUse" => {
                !matches!(fields.word("tool_name").as_str(), "" | "CronCreate")
            }
            _ => false,
        };
        is_enough.then(|| fields.payload(&text, clock))
    }
}

impl<'a> Visitor<'a> for &mut Fields<'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(())
    }
}

impl<'a> Fields<'a> {
    /// Keeps the fields that come before an error.
    fn collect(&mut self, json: &'a str) -> serde_json::Result<()> {
        serde_json::Deserializer::from_str(json).deserialize_map(self)
    }

    fn payload(&self, json: &str, clock: Clock) -> Payload {
        let conversation = Conversation {
            id: self.get("session_id"),
            cwd: self.get("cwd"),
            transcript: self.get("transcript_path"),
        };
        let is_session_end = self.word("hook_event_name") == "SessionEnd";
        Payload { meaning: self.meaning(clock), conversation, is_session_end, json: json.to_owned() }
    }

    fn raw(&self, name: &str) -> Option<&'a str> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, value)| value.get())
    }

    fn get<T: Deserialize<'a>>(&self, name: &str) -> Option<T> {
        serde_json::from_str(self.raw(name)?).ok()
    }

    fn word(&self, name: &str) -> String {
        self.get(name).unwrap_or_default()
    }

    /// Covers more events than `hooks.json` registers, for hooks that users wire by hand.
    fn meaning(&self, clock: Clock) -> Meaning {
        let turn = || self.get("prompt_id");
        let tool = &self.word("tool_name")[..];
        let ask = |subagent: Option<String>, tool: &str| {
            let is_plan = tool == PLAN_TOOL;
            Event::Asked(Dialog { subagent, tool: (!tool.is_empty()).then(|| tool.to_owned()), is_plan })
        };
        Meaning::Event(match (self.word("hook_event_name").as_str(), self.get("agent_id")) {
            ("PermissionRequest", subagent) => ask(subagent, tool),
            ("PreToolUse", subagent) if matches!(tool, "AskUserQuestion" | PLAN_TOOL) => ask(subagent, tool),
            ("Elicitation", subagent) => ask(subagent, &self.word("mcp_server_name")),
            ("PostToolUse", subagent) => {
                self.schedule_change(tool, clock).unwrap_or(Event::Worked { subagent })
            }
            ("PreToolUse" | "PostToolUseFailure" | "PostToolBatch" | "ElicitationResult", subagent) => {
                Event::Worked { subagent }
            }
            ("SubagentStop" | "Stop" | "StopFailure" | "Interrupt", Some(subagent)) => {
                Event::SubagentEnded { subagent }
            }
            ("SubagentStart", Some(subagent)) => Event::SubagentStarted { subagent },
            ("UserPromptSubmit", None) => {
                Event::Prompted(Prompt { turn: turn(), digest: self.prompt_digest() })
            }
            ("Stop", None) => Event::Stopped { turn: turn(), background: self.background(clock) },
            ("StopFailure", None) => {
                Event::Failed { turn: turn(), error: self.get("error").unwrap_or_else(|| "unknown".into()) }
            }
            ("Interrupt", None) => {
                Event::Interrupted { turn: turn(), cancels_loop: self.word("reason") != "permission_denied" }
            }
            ("PreCompact", None) if self.word("trigger") == "manual" => Event::CompactionStarted,
            ("Notification", _) => match self.word("notification_type").as_str() {
                "idle_prompt" => Event::LongIdle,
                "permission_prompt" | "elicitation_dialog" | "agent_needs_input" => Event::DialogStillOpen,
                _ => return Meaning::Nothing,
            },
            ("SessionStart", subagent) => match self.word("source").as_str() {
                "compact" if subagent.is_some() => return Meaning::Nothing,
                "compact" => Event::CompactionEnded { error: None },
                "resume" => Event::Resumed,
                _ => Event::Started,
            },
            ("SessionEnd", _) => match self.word("reason").as_str() {
                "clear" | "resume" => Event::Started,
                _ => return Meaning::Exit,
            },
            _ => return Meaning::Nothing,
        })
    }

    fn prompt_digest(&self) -> Option<u16> {
        let prompt = self.raw("prompt")?;
        let mut hasher = DefaultHasher::new();
        prompt.hash(&mut hasher);
        (!prompt.starts_with("\"<task-notification>")).then(|| hasher.finish() as u16)
    }

    fn background(&self, clock: Clock) -> Background {
        let mut background = Background::default();
        for task in self.get::<Vec<Task>>("background_tasks").unwrap_or_default() {
            match (task.status.as_deref(), task.kind.as_deref().unwrap_or_default()) {
                (Some("completed" | "failed" | "killed"), _) => {}
                (_, "shell" | "monitor") => background.tasks.shells += 1,
                (_, kind) if kind.contains("teammate") => background.tasks.teammates += 1,
                _ => background.tasks.subagents += 1,
            }
        }
        let crons = self.get::<Vec<Cron>>("session_crons").unwrap_or_default();
        background.wakeups = crons.into_iter().map(|cron| cron.wakeup(clock)).collect();
        background
    }

    /// `Stop` lists the crons too, but an interrupted or failed turn has no `Stop`.
    fn schedule_change(&self, tool: &str, clock: Clock) -> Option<Event> {
        let cron = || self.get::<Cron>("tool_response").filter(|cron| cron.id.is_some());
        match tool {
            "CronCreate" => Some(Event::Scheduled(cron()?.wakeup(clock))),
            "CronDelete" => Some(Event::Unscheduled { id: cron()?.id? }),
            _ => None,
        }
    }
}
