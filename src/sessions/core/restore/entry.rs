//! One session in the restore list. The names of the fields are part of the stored format.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::agent::claude::flags;
use crate::agent::claude::provider::Provider;
use crate::sessions::core::launch::Options;
use crate::sessions::core::providers::Remembered;
use crate::sessions::core::servers;
use crate::sessions::core::session::Session;
use crate::sessions::core::variables::{HOST, OPTIONS, PROVIDER};
use crate::state::Millis;
use crate::system::process::{self, Process};
use crate::tmux::Server;
use crate::tmux::workspace::PaneInfo;

#[derive(Clone, Serialize, Deserialize)]
pub struct SavedSession {
    pub id: String,
    pub name: String,
    pub cwd: PathBuf,
    pub transcript: PathBuf,
    #[serde(flatten)]
    pub origin: Origin,
    #[serde(rename = "seat")]
    pub position: Position,
    /// The name of its window, unless tmux chose that.
    pub window_name: Option<String>,
    #[serde(rename = "host")]
    pub server: SavedServer,
    pub(super) process: Process,
    /// When it was first seen to have ended, in milliseconds since the boot.
    pub(super) ended: Option<Millis>,
}

/// How a Claude was started.
#[derive(Clone, Serialize, Deserialize)]
pub struct Origin {
    pub options: Option<Options>,
    /// The first release stored only the account, as `config_dir`.
    pub provider: Option<Provider>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config_dir: Option<String>,
    /// The `claude-sessions host` that started it.
    pub(super) host_pid: Option<u32>,
}

/// What tmux-resurrect keeps of a pane, and so what identifies that pane in the next server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub session: String,
    pub window: String,
    pub pane: String,
    pub folder: PathBuf,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SavedServer {
    pub socket: PathBuf,
    pub is_ours: bool,
    pub(super) process: Process,
}

impl SavedSession {
    pub(super) fn new(
        session: Session,
        pane: &PaneInfo,
        server: SavedServer,
        origin: Origin,
    ) -> Option<Self> {
        Some(Self {
            process: session.process.filter(|process| process.is_alive())?,
            id: session.id,
            name: session.name.unwrap_or_default(),
            cwd: session.cwd,
            transcript: session.transcript,
            origin,
            position: Position::of(pane),
            window_name: pane.has_named_window.then(|| pane.place.window_name.clone()),
            server,
            ended: None,
        })
    }

    /// Whether its server has ended.
    pub(super) fn is_lost(&self) -> bool {
        !self.server.process.is_alive()
    }

    pub(super) fn to_remember(&self) -> Option<Remembered> {
        let flags = self.origin.options.iter().flat_map(|options| &options.persistent_flags);
        Some(Remembered {
            provider: self.origin.provider.clone()?,
            settings_flags: flags.filter(|flag| flags::chooses_settings(flag)).cloned().collect(),
            transcript: self.transcript.clone(),
        })
    }
}

impl Origin {
    pub(super) fn of(pid: u32) -> Self {
        let environment = process::environment(pid);
        let variable = |name| process::variable(&environment, name);
        // A tmux server that Claude starts hands our variables on to sessions that we did not start.
        let is_ancestor = |host: &u32| process::lineage(pid).any(|ancestor| ancestor.process.pid == *host);
        let host_pid = variable(HOST).and_then(|host| host.parse().ok()).filter(is_ancestor);
        let is_inherited = variable(HOST).is_some() && host_pid.is_none();
        let ours = |name| if is_inherited { None } else { variable(name) };

        let options = ours(OPTIONS).and_then(|json| serde_json::from_str(json).ok()).unwrap_or_else(|| {
            let mut options = Options::default();
            options.persistent_flags = flags::persistent(&process::arguments(pid));
            options
        });
        let provider = ours(PROVIDER).and_then(|json| serde_json::from_str(json).ok()).or_else(|| {
            let pairs = environment.iter().filter_map(|pair| pair.split_once('='));
            let variables = pairs.map(|(name, value)| (name.into(), value.into())).collect();
            // The environment of a process that has just ended, or is another user's, reads as empty.
            (environment.len() > 1).then(|| Provider::of(&variables))
        });
        Self { options: Some(options), provider, config_dir: None, host_pid }
    }
}

impl Position {
    pub fn of(pane: &PaneInfo) -> Self {
        Self {
            session: pane.place.session.clone(),
            window: pane.place.window_index.clone(),
            pane: pane.index.clone(),
            folder: pane.folder.clone(),
        }
    }

    pub fn has_same_session_and_folder(&self, other: &Self) -> bool {
        self.session == other.session && self.folder == other.folder
    }

    pub fn has_same_window_and_folder(&self, other: &Self) -> bool {
        self.has_same_session_and_folder(other) && self.window == other.window
    }
}

impl SavedServer {
    /// The server on the same socket. `None` if it was the user's own and they have not started it again.
    pub fn successor(&self) -> Option<Server> {
        let server = Server::at(&self.socket);
        (self.is_ours || server.pid().is_ok()).then_some(server)
    }

    pub fn is_in_scope(&self) -> bool {
        servers::is_in_scope(Some(&Server::at(&self.socket)))
    }
}
