//! The seam between the badge and the agents: one variant for each agent, and one `match` for each question.

use std::io::Read;
use std::os::unix::process::parent_id;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::claude;
use super::feed::{Conversation, Feed, Meaning};
use super::kind::Kind;
use super::other::{Other, OtherHook};
use super::sighting::{BackgroundSession, Mode, Sighting};
use crate::state::{Badge, Clock, Dialog, Session};
use crate::system::process::Process;
use crate::text;

/// Turns one process's signals into events. It is stored in the session's record, with its place in each file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Adapter {
    Claude(claude::Adapter),
    Other(Other),
}

/// What an agent has sent to `claude-status hook` or `claude-status event`.
pub enum Hook {
    Claude(claude::hook::Payload),
    Other(OtherHook),
}

impl Hook {
    /// Reads Claude Code's payload. `None` if there is no input at all, or another agent has run the hook: some load
    /// Claude Code's plugins, and their events only look the same.
    pub fn read(input: impl Read, clock: Clock) -> Result<Option<Self>> {
        if claude::hook::sender_pid() != Some(parent_id()) && Kind::of_hook_runner().is_some() {
            return Ok(None);
        }
        Ok(claude::hook::Payload::read(input, clock)?.map(Self::Claude))
    }

    pub fn meaning(&self) -> &Meaning {
        match self {
            Self::Claude(payload) => &payload.meaning,
            Self::Other(_) => &Meaning::ForAdapter,
        }
    }

    /// The agent's process, if it says which that is.
    pub fn sender_pid(&self) -> Option<u32> {
        match self {
            Self::Claude(_) => claude::hook::sender_pid(),
            Self::Other(hook) => Some(hook.sender),
        }
    }

    pub fn sender_mode(&self) -> Mode {
        match self {
            Self::Claude(_) if claude::hook::sender_is_headless() => Mode::Headless,
            Self::Claude(_) => Mode::Interactive,
            Self::Other(hook) => hook.mode,
        }
    }

    /// For the first hook of a process.
    pub fn new_adapter(&self) -> Adapter {
        match self {
            Self::Claude(_) => Adapter::Claude(claude::Adapter::new(claude::config_dir())),
            Self::Other(hook) => Adapter::Other(hook.adapter.clone()),
        }
    }
}

impl Adapter {
    pub fn for_sighting(sighting: &Sighting) -> Self {
        Self::Claude(claude::Adapter::new(sighting.config_dir.clone()))
    }

    /// As `list --json` has it.
    pub fn agent_name(&self) -> &str {
        match self {
            Self::Claude(_) => "claude",
            Self::Other(other) => other.name(),
        }
    }

    /// The name to show to people.
    pub fn display_name(&self) -> &str {
        match self {
            Self::Claude(_) => "Claude",
            Self::Other(other) => other.display_name(),
        }
    }

    /// Runs in the hook, so it reads no more than it must.
    pub fn take_hook(
        &mut self,
        hook: Hook,
        process: Process,
        conversation: &mut Conversation,
        feed: &mut Feed,
    ) {
        match (self, hook) {
            (Self::Claude(adapter), Hook::Claude(payload)) => {
                adapter.read_status(process, conversation, feed);
                adapter.take_hook(payload, conversation, feed);
            }
            (Self::Other(other), Hook::Other(hook)) if other.is_like(&hook.adapter) => {
                other.source_mut().read_hook(&hook.event, &hook.payload, conversation, feed);
            }
            _ => {}
        }
    }

    /// Runs in the watcher: reads what is new in the agent's files.
    pub fn read_files(
        &mut self,
        process: Process,
        conversation: &mut Conversation,
        session: &Session,
        feed: &mut Feed,
    ) {
        match self {
            Self::Claude(adapter) => adapter.read_files(process, conversation, session, feed),
            Self::Other(other) => other.source_mut().read_files(process, conversation, feed),
        }
    }

    /// Lets go of what [`Self::read_files`] holds, when the session has ended.
    pub fn release(&self, process: Process) {
        if let Self::Claude(adapter) = self {
            adapter.release(process);
        }
    }

    /// Whether [`Self::read_files`] is also run when the pane's title changes, and finds it in [`Feed::title`].
    /// A change of symbols alone, such as the next frame of a spinner, does not count.
    pub fn reads_title(&self) -> bool {
        match self {
            Self::Claude(_) => false,
            Self::Other(other) => other.source().reads_title(),
        }
    }

    /// The files that [`Self::read_files`] would read now.
    pub fn files(&self, process: Process, conversation: &Conversation, session: &Session) -> Vec<PathBuf> {
        match self {
            Self::Claude(adapter) => adapter.files(process, conversation, session),
            Self::Other(other) => other.source().files(),
        }
    }

    /// The processes, besides the agent's own, whose end [`Self::read_files`] would notice.
    pub fn processes(&self) -> Vec<u32> {
        match self {
            Self::Claude(_) => Vec::new(),
            Self::Other(other) => other.source().processes(),
        }
    }

    /// Whether [`Self::read_files`] wants [`Feed::screen`] after keys were typed.
    pub fn reads_screen(&self) -> bool {
        matches!(self, Self::Other(other) if other.source().reads_screen())
    }

    /// What the user is wanted for, such as the command to approve. It is read anew each time, and never stored.
    pub fn wanted(
        &self,
        conversation: &Conversation,
        state: Badge,
        dialog: Option<&Dialog>,
    ) -> Option<String> {
        match self {
            Self::Claude(_) => claude::wanted::read(conversation.transcript.as_ref()?, state, dialog),
            Self::Other(_) => None,
        }
    }

    /// The name that the user or the agent has given to the session.
    pub fn session_name(&self, process: Process) -> Option<String> {
        match self {
            Self::Claude(adapter) => adapter.status_file(process)?.name,
            Self::Other(_) => None,
        }
    }

    /// The folder in which other sessions of the same agent and account show up, if there is one.
    pub fn config_dir(&self) -> Option<&Path> {
        match self {
            Self::Claude(adapter) => Some(adapter.config_dir()),
            Self::Other(_) => None,
        }
    }

    pub fn background_session(&self) -> Option<&BackgroundSession> {
        match self {
            Self::Claude(adapter) => adapter.background_session(),
            Self::Other(_) => None,
        }
    }

    /// The command that shows a background session in a terminal.
    pub fn attach_command(&self) -> Result<Command> {
        match self {
            Self::Claude(adapter) => adapter.attach_command(),
            Self::Other(other) => bail!("{} runs in no pane", other.display_name()),
        }
    }

    /// Lines for `explain`, each with its label.
    pub fn describe(&self, process: Process, conversation: &Conversation) -> Vec<(&'static str, String)> {
        match self {
            Self::Claude(adapter) => adapter.describe(process, conversation),
            Self::Other(other) => {
                let session = conversation.id.as_deref().unwrap_or("unknown");
                let owner = format!("{}, process {}, session {session}", other.display_name(), process.pid);
                let transcript =
                    conversation.transcript.as_deref().map(|it| ("transcript", text::short_path(it)));
                [("owner", owner)].into_iter().chain(transcript).collect()
            }
        }
    }
}

/// The [`Adapter::display_name`] of the known agent that has this [`Adapter::agent_name`].
pub fn display_name_of(name: &str) -> Option<&'static str> {
    if name == "claude" { Some("Claude") } else { super::Kind::named(name).map(super::Kind::display_name) }
}
