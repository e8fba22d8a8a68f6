//! A request to start a session.

use std::path::Path;

use anyhow::Result;

use super::{LaunchSpec, Options, lasting, settings};
use crate::agent::claude::plugin;
use crate::badge::Pane;
use crate::sessions::core::folders::{folder_name, real_folder};
use crate::sessions::core::layout;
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

    pub fn spec(&self) -> Result<LaunchSpec> {
        let mut spec = LaunchSpec::new(&self.folder, Vec::new())?;
        spec.arguments.extend(plugin::launch_arguments()?);
        spec.arguments.extend(self.options.arguments(self.resume.is_some())?);
        spec.arguments.extend(self.resume.iter().map(|id| format!("--resume={id}")));
        spec.arguments.extend(settings::join(
            &self.arguments,
            self.folder.as_ref(),
            self.options.reads_agents_md(),
        )?);
        let mut options = self.options.clone();
        options.lasting = lasting::flags(&self.arguments);
        spec.variables.extend(options.variables(self.folder.as_ref())?);
        spec.variables.insert("CLAUDE_STATUS_BIN".into(), system::status_binary()?.to_string_lossy().into());
        Ok(spec)
    }
}
