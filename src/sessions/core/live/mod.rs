//! The Claude Code sessions that are running now, however they were started.

mod discover;
mod registry;
mod resolve;
pub mod servers;

use std::path::PathBuf;

pub use crate::badge::SPARES;
pub use discover::{in_pane, list, watch_paths};
pub use registry::{options, variables};
pub use resolve::{resolve, resolve_among};

use crate::badge::Pane;
use crate::state::{Badge, Millis};
use crate::system::process::Process;
use crate::tmux::workspace::Place;

/// A variable with the flags that we started a Claude with, as JSON.
pub const OPTIONS: &str = "CLAUDE_SESSIONS_OPTIONS";
/// A variable that tells why we started a Claude that is no ordinary session.
pub const ROLE: &str = "CLAUDE_SESSIONS_ROLE";
/// `claude rc`, and so the sessions that it starts.
pub const REMOTE: &str = "remote";
/// It shows one panel and ends, and is not listed.
pub const PANEL: &str = "panel";

#[derive(Clone, Debug)]
pub struct Live {
    /// The conversation's id. `/clear` gives the same process a new one.
    pub id: String,
    /// From `--name` or `/rename`, or else one that Claude Code made up. Untrusted, like the title.
    pub name: String,
    /// The transcript's title, or else the name.
    pub title: String,
    /// Where it was started.
    pub cwd: PathBuf,
    pub pid: u32,
    /// When the process started, in Unix seconds.
    pub started: u64,
    pub badge: Option<Badge>,
    /// When the state last changed.
    pub since: Millis,
    /// There is no such file before the first prompt.
    pub transcript: PathBuf,
    /// `None` outside tmux and in the background. The pane has no record if Claude runs without our hooks.
    pub pane: Option<Pane>,
    /// Where that pane is.
    pub place: Option<Place>,
    pub kind: Kind,
    /// Reachable through Remote Control.
    pub is_remote: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Interactive,
    /// `claude --bg`, with the id that `claude attach` and `claude stop` take.
    Background {
        job: String,
    },
    /// `claude -p`, or a program that drives Claude Code through its SDK.
    Print,
}

impl Live {
    /// The badge's name, or `idle`.
    pub fn state(&self) -> &'static str {
        self.badge.map_or("idle", Badge::name)
    }

    pub fn process(&self) -> Process {
        Process { pid: self.pid, started: self.started, birth: None }
    }

    pub fn short_id(&self) -> &str {
        short_id(&self.id)
    }

    /// Whether this process was started in the session's pane.
    pub fn is_here(&self) -> bool {
        self.pane.as_ref().is_some_and(is_here)
    }

    /// Such as `work:2`, `background` or `terminal`.
    pub fn whereabouts(&self) -> String {
        match (&self.place, &self.kind) {
            (Some(place), _) => place.to_string(),
            (None, Kind::Background { .. }) => "background".into(),
            (None, Kind::Print) => "headless".into(),
            (None, Kind::Interactive) => "terminal".into(),
        }
    }
}

pub fn short_id(id: &str) -> &str {
    id.get(..8).unwrap_or(id)
}

/// Whether this process was started in the pane.
pub fn is_here(pane: &Pane) -> bool {
    Pane::current().is_some_and(|here| is_same_pane(&here, pane))
}

pub fn is_same_pane(a: &Pane, b: &Pane) -> bool {
    (a.server_pid, a.id) == (b.server_pid, b.id)
}
