//! What an adapter hands to the reducer.

use std::fmt::{Display, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::state::{Action, Clock, Event, Input, Moment};

/// Collects the inputs for one step of the reducer.
pub struct Feed {
    pub now: Moment,
    pub clock: Clock,
    pub inputs: Vec<Input>,
    /// The lines for the session's trace, if one is kept. tests/traces/README.md has the format.
    pub trace: Option<String>,
    /// When the adapter wants to read again, for something that no file will announce.
    pub read_again: Option<Moment>,
    /// The pane's title as the watcher last read it, for an adapter that reads titles.
    pub title: Option<String>,
    /// What the pane shows, just after keys were typed, for an adapter that reads the screen.
    pub screen: Option<String>,
}

/// Which conversation a session is in. Each part is `None` until the agent has told it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    pub id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
}

/// What a hook's payload stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    Event(Event),
    /// The agent is about to end.
    Exit,
    /// It depends on what came before, which only the session's adapter knows.
    ForAdapter,
    Nothing,
}

impl Feed {
    pub fn new(now: Moment, clock: Clock, keeps_trace: bool) -> Self {
        Self {
            now,
            clock,
            inputs: Vec::new(),
            trace: keeps_trace.then(String::new),
            read_again: None,
            title: None,
            screen: None,
        }
    }

    /// An event that has just happened.
    pub fn event(&mut self, event: Event) {
        self.event_at(self.now, event);
    }

    /// An event from a file that is written late. A step of the wall clock must not put it in the future.
    pub fn event_at(&mut self, at: Moment, event: Event) {
        self.inputs.push(Input::Event(at.min(self.now), event));
    }

    pub fn action(&mut self, action: Action) {
        self.log("action", || serde_json::to_string(&action).unwrap_or_default());
        self.inputs.push(Input::Action(action));
    }

    /// Adds a line to the trace. `rest` must hold no text of a prompt or an answer.
    pub fn log<Rest: Display>(&mut self, kind: &str, rest: impl FnOnce() -> Rest) {
        if let Some(trace) = &mut self.trace {
            let _ = writeln!(trace, "{} {kind} {}", self.now.0, rest());
        }
    }
}

impl Conversation {
    /// From a hook's payload, which has the id at this JSON pointer.
    pub(super) fn from_fields(payload: &Value, id: &str) -> Self {
        let text = |pointer| payload.pointer(pointer).and_then(Value::as_str).filter(|text| !text.is_empty());
        Self {
            id: text(id).map(String::from),
            cwd: text("/cwd").map(PathBuf::from),
            transcript: text("/transcript_path").map(PathBuf::from),
        }
    }

    /// Takes over the parts that `newer` knows.
    pub fn update(&mut self, newer: Self) {
        self.id = newer.id.or(self.id.take());
        self.cwd = newer.cwd.or(self.cwd.take());
        self.transcript = newer.transcript.or(self.transcript.take());
    }
}
