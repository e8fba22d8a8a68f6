//! A request to start a session, and the command line and variables that follow from it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::options::{Defaults, Options};
use super::spec::LaunchSpec;
use crate::agent::claude::flags::{self, SessionFlags};
use crate::agent::claude::provider::Provider;
use crate::agent::claude::{self, settings, variables};
use crate::badge::Pane;
use crate::sessions::core::folders::{folder_name, real_folder};
use crate::sessions::core::variables::OPTIONS;
use crate::sessions::core::{layout, providers};
use crate::system::{self, programs};

/// Larger than any model's window. Claude Code cuts it down to that.
const WHOLE_WINDOW: u64 = 1_000_000;

pub struct Launch {
    /// Absolute, with links resolved.
    pub folder: String,
    pub options: Options,
    /// The whole id of the conversation to go on with.
    pub resume: Option<String>,
    /// For Claude Code, after ours.
    pub arguments: Vec<String>,
    pub provider: ProviderChoice,
}

#[derive(Clone, Default)]
pub enum ProviderChoice {
    /// The one that a resumed conversation had before, if we know it, and otherwise the caller's.
    #[default]
    Remembered,
    /// Whichever the caller's environment chooses.
    Callers,
    Exactly(Provider),
}

impl Launch {
    /// `options` are final: see [`Options::with_defaults`].
    pub fn new(folder: &Path, options: Options) -> Result<Self> {
        Ok(Self {
            folder: real_folder(folder)?,
            options,
            resume: None,
            arguments: Vec::new(),
            provider: ProviderChoice::default(),
        })
    }

    pub fn open_layout(&self, pane: &Pane) -> Result<()> {
        self.options.layout.as_deref().map_or(Ok(()), |name| layout::apply(pane, name))
    }

    pub fn window_name(&self) -> &str {
        self.options.name.as_deref().unwrap_or_else(|| folder_name(&self.folder))
    }

    /// Whether a spare, which starts before anyone asks for it, can be this session.
    pub fn can_use_spare(&self) -> bool {
        let Options { name, agents_md, remote_control, .. } = &self.options;
        name.is_none()
            && agents_md.is_none()
            && !remote_control
            && self.resume.is_none()
            && self.arguments.is_empty()
    }

    pub fn spec(&self) -> Result<LaunchSpec> {
        let options = &self.options;
        if let Some(file) = &options.agents_md {
            ensure!(file.is_file(), "{} is not a file", file.display());
        }
        let mut last_arguments = self.arguments.clone();
        let provider =
            match (&self.provider, self.resume.as_deref().or(flags::conversation_id(&self.arguments))) {
                (ProviderChoice::Exactly(provider), _) => Some(provider.clone()),
                (ProviderChoice::Remembered, Some(id)) => providers::load(id)?.map(|remembered| {
                    if !flags::persistent(&last_arguments).iter().any(|flag| flags::chooses_settings(flag)) {
                        last_arguments.splice(..0, remembered.settings_flags);
                    }
                    remembered.provider
                }),
                _ => None,
            };
        if let Some(flag) = flags::withheld(&last_arguments) {
            bail!(
                "its {flag} held a key and was not stored; give it again with `claude-sessions new --resume {} -- {flag} …`",
                self.resume.as_deref().unwrap_or("ID")
            );
        }
        let ours = SessionFlags {
            name: options.name.as_deref(),
            model: options.model.as_deref(),
            effort: options.effort.as_deref(),
            resume: self.resume.as_deref(),
            instructions: options.agents_md.as_deref(),
            remote_control: options.remote_control,
        };
        // A flag that is given later wins, so the config file's come first.
        let defaults = Defaults::load()?.args.0;
        let mut arguments = [defaults, ours.arguments()].concat();
        let stored = Options { persistent_flags: flags::persistent(&last_arguments), ..options.clone() };
        let configured_settings = flags::take_settings(&mut arguments);
        let theirs = flags::take_settings(&mut last_arguments).or(configured_settings);
        let config_dir =
            provider.as_ref().and_then(Provider::config_dir).map_or_else(claude::config_dir, PathBuf::from);

        let mut spec = LaunchSpec::new(&self.folder, arguments, provider)?;
        spec.last_arguments = last_arguments;
        spec.settings =
            Some(settings::merge(theirs.as_deref(), self.folder.as_ref(), options.reads_agents_md())?);
        spec.set(OPTIONS, serde_json::to_string(&stored)?);
        self.add_variables(&mut spec, &config_dir)?;
        Ok(spec)
    }

    fn add_variables(&self, spec: &mut LaunchSpec, config_dir: &Path) -> Result<()> {
        let options = &self.options;
        spec.set(programs::STATUS_VARIABLE, system::status_binary()?);
        if let Some(percent) = options.compact {
            spec.set(variables::COMPACT_PERCENT, percent.0.to_string());
            let has_window = flags::sets_compact_window(&spec.arguments)
                || flags::sets_compact_window(&spec.last_arguments)
                || spec.inherited.contains_key(OsStr::new(variables::COMPACT_WINDOW));
            if !has_window {
                let window = settings::compact_window(self.folder.as_ref(), config_dir);
                spec.set(variables::COMPACT_WINDOW, window.unwrap_or(WHOLE_WINDOW).to_string());
            }
        }
        if options.layout.as_deref().is_some_and(layout::needs_task_tools) {
            spec.set(variables::TASK_TOOLS, "1");
        }
        Ok(())
    }
}
