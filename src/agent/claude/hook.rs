//! Hook payloads, and the events that they stand for.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::state::{Background, Dialog, Event, Millis, Prompt, Wakeup};

/// No payload that matters comes near this: `Stop` holds one answer, the others one batch of tool calls.
const LARGEST_PAYLOAD: usize = 128 << 20;
const FIRST_READ: usize = 4 << 10;
/// A tool's event can carry a whole file. All that we need comes before it, and the rest is left unread.
const HEAD: usize = 32 << 10;

#[derive(Clone, Debug, PartialEq)]
pub struct Payload {
    pub meaning: Meaning,
    pub session_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    Event(Event),
    Exit,
    Nothing,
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

/// An entry of `session_crons`, or what a scheduling tool answers.
#[derive(Deserialize)]
struct Cron {
    id: Option<String>,
    #[serde(alias = "nextFireAt")]
    next_fire_at: Option<f64>,
    recurring: Option<bool>,
    #[serde(rename = "loop")]
    self_paced: Option<bool>,
}

impl Payload {
    /// Reads one payload, without waiting for the end of the input. `None` if there is no input at all.
    pub fn read(mut input: impl Read) -> Result<Option<Self>> {
        let mut bytes = vec![0; FIRST_READ];
        let (mut filled, mut tried) = (0, 0);
        loop {
            let count = input.read(&mut bytes[filled..])?;
            filled += count;
            let text = bytes[..filled].trim_ascii();
            if count == 0 {
                return if text.is_empty() { Ok(None) } else { Self::parse(text).map(Some) };
            }
            // Inner braces end a read too. Trying again only after some growth keeps the work linear.
            if text.ends_with(b"}") && filled > tried + tried / 8 {
                if let Ok(payload) = Self::parse(text) {
                    return Ok(Some(payload));
                }
                tried = filled;
            }
            if filled == HEAD
                && let Some(payload) = Self::parse_head(text)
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

    pub fn parse(json: &[u8]) -> Result<Self> {
        let text = String::from_utf8_lossy(json);
        let mut fields = Fields::default();
        fields.collect(&text).context("the hook's payload is not a JSON object")?;
        Ok(fields.payload())
    }

    fn parse_head(json: &[u8]) -> Option<Self> {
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
        is_enough.then(|| fields.payload())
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

    fn payload(&self) -> Payload {
        Payload {
            meaning: self.meaning(),
            session_id: self.get("session_id"),
            cwd: self.get("cwd"),
            transcript: self.get("transcript_path"),
        }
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
    fn meaning(&self) -> Meaning {
        let agent: Option<String> = self.get("agent_id");
        let turn = || self.get("prompt_id");
        let tool = &self.word("tool_name")[..];
        let ask = |agent: Option<String>, tool: &str| {
            let is_plan = tool == "ExitPlanMode";
            Event::Asked(Dialog { agent, tool: (!tool.is_empty()).then(|| tool.to_owned()), is_plan })
        };
        Meaning::Event(match (self.word("hook_event_name").as_str(), agent) {
            ("PermissionRequest", agent) => ask(agent, tool),
            ("PreToolUse", agent) if matches!(tool, "AskUserQuestion" | "ExitPlanMode") => ask(agent, tool),
            ("Elicitation", agent) => ask(agent, &self.word("mcp_server_name")),
            ("PostToolUse", agent) => self.schedule_change(tool).unwrap_or(Event::Worked { agent }),
            ("PreToolUse" | "PostToolUseFailure" | "PostToolBatch" | "ElicitationResult", agent) => {
                Event::Worked { agent }
            }
            ("SubagentStop" | "Stop" | "StopFailure" | "Interrupt", Some(agent)) => {
                Event::AgentEnded { agent }
            }
            ("SubagentStart", Some(agent)) => Event::AgentStarted { agent },
            ("UserPromptSubmit", None) => {
                Event::Prompted(Prompt { turn: turn(), digest: self.prompt_digest() })
            }
            ("Stop", None) => Event::Stopped { turn: turn(), background: self.background() },
            ("StopFailure", None) => {
                Event::Failed { turn: turn(), error: self.get("error").unwrap_or_else(|| "unknown".into()) }
            }
            ("Interrupt", None) => Event::Interrupted { turn: turn() },
            ("Notification", _) => match self.word("notification_type").as_str() {
                "idle_prompt" => Event::LongIdle,
                "permission_prompt" | "elicitation_dialog" | "agent_needs_input" => Event::Reminded,
                _ => return Meaning::Nothing,
            },
            ("SessionStart", _) => match self.word("source").as_str() {
                "compact" => return Meaning::Nothing,
                "clear" => Event::Cleared,
                "resume" => Event::Resumed,
                _ => Event::Started,
            },
            ("SessionEnd", _) => match self.word("reason").as_str() {
                "clear" | "resume" => Event::Cleared,
                _ => return Meaning::Exit,
            },
            _ => return Meaning::Nothing,
        })
    }

    fn prompt_digest(&self) -> Option<u64> {
        let prompt = self.raw("prompt")?;
        let mut hasher = DefaultHasher::new();
        prompt.hash(&mut hasher);
        (!prompt.starts_with("\"<task-notification>")).then(|| hasher.finish())
    }

    fn background(&self) -> Background {
        let mut background = Background::default();
        for task in self.get::<Vec<Task>>("background_tasks").unwrap_or_default() {
            match (task.status.as_deref(), task.kind.as_deref().unwrap_or_default()) {
                (Some("completed" | "failed" | "killed"), _) => {}
                (_, "shell" | "monitor") => background.tasks.shells += 1,
                (_, kind) if kind.contains("teammate") => background.tasks.teammates += 1,
                _ => background.tasks.agents += 1,
            }
        }
        let crons = self.get::<Vec<Cron>>("session_crons").unwrap_or_default();
        background.wakeups = crons.into_iter().map(Wakeup::from).collect();
        background
    }

    /// `Stop` lists the crons too, but an interrupted or failed turn has no `Stop`.
    fn schedule_change(&self, tool: &str) -> Option<Event> {
        let cron = || self.get::<Cron>("tool_response").filter(|cron| cron.id.is_some());
        match tool {
            "CronCreate" => Some(Event::Scheduled(cron()?.into())),
            "CronDelete" => Some(Event::Unscheduled { id: cron()?.id? }),
            _ => None,
        }
    }
}

impl From<Cron> for Wakeup {
    fn from(cron: Cron) -> Self {
        Self {
            id: cron.id.unwrap_or_default(),
            at: cron.next_fire_at.map(|at| at as Millis),
            recurring: cron.recurring.unwrap_or_default(),
            self_paced: cron.self_paced.unwrap_or_default(),
        }
    }
}
