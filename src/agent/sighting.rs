//! Agents that are found by their files, whether or not they run our hooks.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::state::Millis;
use crate::system::process::Process;

/// How an agent's process relates to a terminal.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    Interactive,
    /// It has no person at its keyboard, as with `claude -p`.
    Headless,
    /// It has no terminal of its own, and a [`Viewer`] can show it.
    Background,
}

/// A live process that the agent's files name.
#[derive(Clone, Debug, PartialEq)]
pub struct Sighting {
    pub process: Process,
    pub config_dir: PathBuf,
    /// `None` while it is starting, and may be held up by a dialog.
    pub mode: Option<Mode>,
    /// An agent can keep a warm process for its next background session, which is no session yet.
    pub is_spare: bool,
}

/// What a background session says of itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BackgroundSession {
    pub id: String,
    pub name: Option<String>,
    /// Whether some terminal shows it. It does not say which.
    pub is_attached: bool,
    /// When it was first seen to be attached, if it was seen unattached before.
    pub attached_since: Option<Millis>,
}

/// A process that shows a background session in its terminal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Viewer {
    pub pid: u32,
    pub since: Millis,
    /// The name or id that it was started with, if it still shows that session.
    pub asked_for: Option<String>,
    /// The session that it has itself sent to the background.
    pub parked_job: Option<String>,
}
