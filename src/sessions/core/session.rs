//! A Claude Code conversation, and the process that runs it if there is one.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::servers;
use crate::agent::claude::{self, history::Summary};
use crate::badge::Pane;
use crate::state::{Badge, Millis, Urgency};
use crate::system::process::Process;
use crate::tmux::workspace::Place;

const PLACEHOLDER_PREFIX: &str = "pid-";

#[derive(Clone, Debug, Default)]
pub struct Session {
    /// The conversation's id. `/clear` gives the same process a new one.
    pub id: String,
    /// From `--name` or `/rename`. A live session without one has a name that Claude Code made up.
    /// Like the title, it can hold any text.
    pub name: Option<String>,
    /// The transcript's title, or else the name.
    pub title: String,
    /// The folder in which it was started. Empty if a closed conversation does not say.
    pub cwd: PathBuf,
    /// The git branch that is checked out there, or was when a closed conversation ended.
    pub branch: Option<String>,
    /// There is no such file before the first prompt.
    pub transcript: PathBuf,
    pub state: State,
    /// Its place in the order in which sessions are offered to the user, if that is not just its state's.
    pub urgency: Option<Urgency>,
    /// When the state last changed, in Unix milliseconds.
    pub since: Millis,
    /// `None` if it is closed.
    pub process: Option<Process>,
    /// `None` if it is closed, or if no tmux pane shows it.
    pub pane: Option<Pane>,
    /// The window that holds that pane.
    pub place: Option<Place>,
    pub kind: Kind,
    /// The config folder of a live session's account.
    pub config_dir: Option<PathBuf>,
    /// Whether it can be reached through Remote Control.
    pub is_remote: bool,
}

/// Ordered with the most urgent first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Badge(Badge),
    /// It runs, and has no badge.
    Idle,
    #[default]
    Closed,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    Interactive,
    /// `claude --bg`, with the id that `claude attach` and `claude stop` take.
    Background { job: String },
    /// `claude -p`, or a program that drives Claude Code through its SDK.
    Headless,
    /// A Ralph loop. The session's process is the loop, and its conversation is that of the latest round.
    Ralph,
}

impl Kind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Interactive => "interactive",
            Self::Background { .. } => "background",
            Self::Headless => "headless",
            Self::Ralph => "ralph",
        }
    }

    /// Whether a person can type to it.
    pub fn takes_keys(&self) -> bool {
        matches!(self, Self::Interactive | Self::Background { .. })
    }
}

/// See [`Session::urgency`].
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct UrgencyKey {
    is_closed: bool,
    urgency: Urgency,
    time: Millis,
}

impl State {
    pub fn all() -> impl Iterator<Item = Self> {
        Badge::ALL.map(Self::Badge).into_iter().chain([Self::Idle, Self::Closed])
    }

    /// The state of a live session that has this badge.
    pub fn live(badge: Option<Badge>) -> Self {
        badge.map_or(Self::Idle, Self::Badge)
    }

    /// Whether a dialog waits for an answer.
    pub fn is_blocked(self) -> bool {
        matches!(self, Self::Badge(Badge::Question | Badge::Plan))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Badge(badge) => badge.name(),
            Self::Idle => "idle",
            Self::Closed => "closed",
        }
    }
}

impl Session {
    pub fn closed(summary: Summary) -> Self {
        Self {
            id: summary.id,
            name: summary.name,
            title: summary.title,
            branch: summary.branch,
            kind: if summary.is_headless { Kind::Headless } else { Kind::Interactive },
            cwd: summary.cwd.unwrap_or_default(),
            transcript: summary.path,
            since: (summary.modified.max(0) as Millis).saturating_mul(1000),
            ..Self::default()
        }
    }

    /// What stands for the id of a Claude that has no conversation yet, as at the trust dialog.
    pub fn placeholder_id(pid: u32) -> String {
        format!("{PLACEHOLDER_PREFIX}{pid}")
    }

    pub fn has_conversation_id(&self) -> bool {
        !self.id.starts_with(PLACEHOLDER_PREFIX)
    }

    pub fn pid(&self) -> Option<u32> {
        self.process.map(|process| process.pid)
    }

    /// Its process, or an error that says that it is closed.
    pub fn live_process(&self) -> Result<Process> {
        self.process.with_context(|| format!("{:?} is closed", self.label()))
    }

    /// The pane that it can be looked at and typed into, or an error that says that there is none.
    pub fn interactive_pane(&self) -> Result<&Pane> {
        let pane = if self.kind.takes_keys() { self.pane.as_ref() } else { None };
        pane.with_context(|| format!("{:?} is not an interactive session in a tmux pane", self.label()))
    }

    /// What to call it in a message: its name, or else its title.
    pub fn label(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.title)
    }

    /// What to call it in a list: its name, followed by its title where that differs.
    pub fn name_and_title(&self) -> String {
        match &self.name {
            Some(name) if *name != self.title => format!("{name}: {}", self.title),
            _ => self.title.clone(),
        }
    }

    /// `claude`, in this session's account.
    pub fn claude_command(&self) -> Result<Command> {
        let mut command = Command::new(claude::program::find()?);
        if let Some(config_dir) = self.config_dir.as_ref().filter(|folder| **folder != claude::config_dir()) {
            claude::use_config_dir(&mut command, config_dir);
        }
        Ok(command)
    }

    pub fn short_id(&self) -> &str {
        short_id(&self.id)
    }

    /// Whether this process was started in the session's pane.
    pub fn is_here(&self) -> bool {
        self.pane.as_ref().is_some_and(is_here)
    }

    /// False if `--isolated` leaves it out, because it runs outside the isolated server.
    pub fn is_in_scope(&self) -> bool {
        self.process.is_none() || servers::is_in_scope(self.pane.as_ref().map(|pane| &pane.server))
    }

    /// Where it runs, such as `work:2`, `background` or `terminal`. `None` if it is closed.
    pub fn location(&self) -> Option<String> {
        self.process?;
        Some(match (&self.place, &self.kind) {
            (Some(place), _) => place.to_string(),
            (None, Kind::Background { .. }) => "background".into(),
            (None, Kind::Headless) => "headless".into(),
            (None, Kind::Interactive | Kind::Ralph) => "terminal".into(),
        })
    }

    /// A key that sorts the session that most needs the user first, in the order of `claude-status next`.
    /// Of those that need nothing, the one that was used last comes first.
    pub fn urgency(&self) -> UrgencyKey {
        let of_state = match self.state {
            State::Badge(badge) if badge.needs_you() => Urgency::NeedsYou(badge),
            State::Badge(badge) => Urgency::AtWork(badge),
            State::Idle | State::Closed => Urgency::Idle,
        };
        let urgency = self.urgency.unwrap_or(of_state);
        let time = if urgency == Urgency::Idle { Millis::MAX - self.since } else { self.since };
        UrgencyKey { is_closed: self.state == State::Closed, urgency, time }
    }
}

pub fn short_id(id: &str) -> &str {
    if id.starts_with(PLACEHOLDER_PREFIX) { id } else { id.get(..8).unwrap_or(id) }
}

/// Whether this process was started in the pane.
pub fn is_here(pane: &Pane) -> bool {
    Pane::current().is_some_and(|here| is_same_pane(&here, pane))
}

pub fn is_same_pane(a: &Pane, b: &Pane) -> bool {
    a.server_pid == b.server_pid && a.id == b.id
}
