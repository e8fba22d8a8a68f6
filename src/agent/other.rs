//! The adapters and hooks of the agents besides Claude Code.

use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::codex::{self, Codex};
use super::copilot::{self, Copilot};
use super::custom::Custom;
use super::gemini::{self, Gemini};
use super::kind::{Kind, hook_runner};
use super::opencode::{self, OpenCode};
use super::sighting::Mode;
use super::source::Source;
use super::wiring::Wiring;
use crate::system::process::Process;

const LARGEST_PAYLOAD: u64 = 64 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Other {
    Codex(Codex),
    OpenCode(OpenCode),
    Gemini(Gemini),
    Copilot(Copilot),
    Custom(Custom),
}

/// What an agent has sent to `claude-status event`.
pub struct OtherHook {
    /// The adapter for a process that has none yet.
    pub(super) adapter: Other,
    /// For an agent whose payloads do not name their event.
    pub(super) event: String,
    pub(super) payload: Value,
    pub(super) sender: u32,
    pub(super) mode: Mode,
}

impl Kind {
    /// `program` is the `claude-status` that the hooks run.
    pub fn wiring(self, program: &Path) -> Wiring {
        match self {
            Self::Codex => codex::plugin::wiring(program),
            Self::OpenCode => opencode::wiring(program),
            Self::Gemini => gemini::wiring(program),
            Self::Copilot => copilot::wiring(program),
        }
    }
}

impl Other {
    pub fn new(kind: Kind) -> Self {
        match kind {
            Kind::Codex => Self::Codex(Codex::default()),
            Kind::OpenCode => Self::OpenCode(OpenCode::default()),
            Kind::Gemini => Self::Gemini(Gemini::default()),
            Kind::Copilot => Self::Copilot(Copilot::default()),
        }
    }

    pub fn name(&self) -> &str {
        self.kind().map_or_else(|custom| custom, |kind| kind.name())
    }

    pub fn display_name(&self) -> &str {
        self.kind().map_or_else(|custom| custom, |kind| kind.display_name())
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    pub fn source(&self) -> &dyn Source {
        match self {
            Self::Codex(source) => source,
            Self::OpenCode(source) => source,
            Self::Gemini(source) => source,
            Self::Copilot(source) => source,
            Self::Custom(source) => source,
        }
    }

    pub fn source_mut(&mut self) -> &mut dyn Source {
        match self {
            Self::Codex(source) => source,
            Self::OpenCode(source) => source,
            Self::Gemini(source) => source,
            Self::Copilot(source) => source,
            Self::Custom(source) => source,
        }
    }

    /// `Err` holds the name of a custom agent, which has no [`Kind`].
    fn kind(&self) -> Result<Kind, &str> {
        match self {
            Self::Codex(_) => Ok(Kind::Codex),
            Self::OpenCode(_) => Ok(Kind::OpenCode),
            Self::Gemini(_) => Ok(Kind::Gemini),
            Self::Copilot(_) => Ok(Kind::Copilot),
            Self::Custom(custom) => Err(&custom.name),
        }
    }
}

impl OtherHook {
    /// Reads one payload, without waiting for the end of the input. With no `kind` it is a custom event.
    /// `None` if it comes from a server, whose pane is not that of the session.
    pub fn read(kind: Option<Kind>, event: &str, input: impl Read) -> Result<Option<Self>> {
        let mut reader = serde_json::Deserializer::from_reader(BufReader::new(input.take(LARGEST_PAYLOAD)));
        let payload = Value::deserialize(&mut reader).context("the event is not JSON")?;
        let (adapter, sender) = match kind {
            Some(kind) => {
                (Other::new(kind), hook_runner().context("no agent has run this hook")?.process.pid)
            }
            None => (Other::Custom(Custom::for_event(&payload)?), named_owner(&payload)?),
        };
        if kind.is_some_and(|kind| kind.is_server(sender)) {
            return Ok(None);
        }
        let is_headless = kind.is_some_and(|kind| kind.is_headless(sender));
        let mode = if is_headless { Mode::Headless } else { Mode::Interactive };
        Ok(Some(Self { adapter, event: event.into(), payload, sender, mode }))
    }
}

fn named_owner(payload: &Value) -> Result<u32> {
    let Some(pid) = payload["pid"].as_u64().and_then(|pid| u32::try_from(pid).ok()) else {
        bail!(r#""pid" must be the agent's process id, as a number"#);
    };
    Ok(Process::find(pid).with_context(|| format!("there is no process {pid}"))?.pid)
}
