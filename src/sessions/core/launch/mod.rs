//! Starting Claude Code in a tmux window.

pub mod environment;
mod lasting;
mod options;
pub mod ready;
mod settings;
mod site;
mod ticket;

use std::path::Path;

use anyhow::Result;
pub use options::{COMPACT_PERCENT, COMPACT_WINDOW, Options};
pub use site::Site;
pub use ticket::{Ticket, claude_program};

use crate::agent::claude::plugin;
use crate::badge::Pane;
use crate::sessions::cmd::layout;
use crate::sessions::core::folders::{folder_name, real_folder};
use crate::system;

/// A session to be started.
pub struct Launch {
    /// Absolute, with links resolved.
    pub folder: String,
    pub options: Options,
    /// The whole id of the conversation to go on with.
    pub resume: Option<String>,
    /// For Claude Code, after ours.
    pub arguments: Vec<String>,
}

impl Launch {
    /// `options` are final: see [`Options::with_defaults`].
    pub fn new(folder: &Path, options: Options) -> Result<Self> {
        Ok(Self { folder: real_folder(folder)?, options, resume: None, arguments: Vec::new() })
    }

    pub fn arrange(&self, pane: &Pane) -> Result<()> {
        self.options.layout.as_deref().map_or(Ok(()), |name| layout::apply(pane, name))
    }

    pub fn window_name(&self) -> &str {
        self.options.name.as_deref().unwrap_or_else(|| folder_name(&self.folder))
    }

    pub fn ticket(&self) -> Result<Ticket> {
        let mut ticket = Ticket::new(&self.folder, Vec::new())?;
        if !plugin::is_enabled() {
            ticket.arguments.push(format!("--plugin-dir={}", plugin::write_files()?.display()));
        }
        ticket.arguments.extend(self.options.arguments(self.resume.is_some())?);
        ticket.arguments.extend(self.resume.iter().map(|id| format!("--resume={id}")));
        ticket.arguments.extend(settings::join(
            &self.arguments,
            self.folder.as_ref(),
            self.options.reads_agents_md(),
        )?);
        let mut options = self.options.clone();
        options.lasting = lasting::flags(&self.arguments);
        ticket.variables.extend(options.variables(self.folder.as_ref())?);
        ticket
            .variables
            .insert("CLAUDE_STATUS_BIN".into(), system::status_binary()?.to_string_lossy().into());
        Ok(ticket)
    }
}
