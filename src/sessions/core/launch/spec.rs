//! Exactly what to run in a pane. It goes from whoever asks for it to `claude-sessions host` in a private file,
//! because arguments can be long and variables secret.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tempfile::TempPath;

use super::options::Defaults;
use super::{environment, private_files};
use crate::agent::claude::program;
use crate::agent::claude::provider::Provider;
use crate::agent::claude::settings::Settings;
use crate::system::spawn::Environment;
use crate::system::{self, programs};
use crate::tmux::Server;

#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct LaunchSpec {
    pub folder: String,
    /// `claude`, or the program of the launch command.
    pub program: PathBuf,
    /// The rest of the launch command.
    pub program_arguments: Vec<String>,
    /// Ours, and those from the config file.
    pub arguments: Vec<String>,
    /// These come after the flags for plugins and settings, which the host adds.
    pub last_arguments: Vec<String>,
    /// `None` for a command that is not a session, such as `claude rc`. That gets neither plugins nor a badge.
    pub settings: Option<Settings>,
    /// The caller's environment.
    #[serde(with = "pairs")]
    pub inherited: Environment,
    /// What we set on top of that.
    #[serde(with = "pairs")]
    variables: Environment,
    provider: Option<Provider>,
    /// Whether the user's shell runs the host. The shell then supplies the environment, and keeps the pane open.
    pub is_in_shell: bool,
    /// How long to wait before starting.
    pub delay: Duration,
}

/// The file of a spec, and the command that reads and removes it. Dropping it removes the file too.
pub struct SpecFile {
    path: TempPath,
    pub command: Vec<String>,
}

impl LaunchSpec {
    pub fn new(folder: &str, arguments: Vec<String>, provider: Option<Provider>) -> Result<Self> {
        let mut program_arguments = Defaults::load()?.command.0;
        let program = match program_arguments.is_empty() {
            true => program::find()?,
            false => find_program(&program_arguments.remove(0))?,
        };
        Ok(Self {
            folder: folder.into(),
            program,
            program_arguments,
            arguments,
            last_arguments: Vec::new(),
            settings: None,
            inherited: environment::inheritable(),
            variables: Environment::new(),
            provider,
            is_in_shell: false,
            delay: Duration::ZERO,
        })
    }

    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.variables.insert(name.into(), value.into());
    }

    /// For a pane that has a shell. Of the caller's environment it keeps only the provider's keys, which that shell may lack.
    pub fn for_shell(mut self) -> Self {
        self.inherited = self.provider.as_ref().map(|it| it.keys_in(&self.inherited)).unwrap_or_default();
        self.is_in_shell = true;
        self
    }

    /// The caller's environment, changed to choose the conversation's own provider.
    pub fn caller_environment(&self) -> Result<Environment> {
        self.with_provider(self.inherited.clone())
    }

    /// The environment for Claude, in the pane of this process.
    pub fn full_environment(&self) -> Result<Environment> {
        let mut all = if self.is_in_shell { env::vars_os().collect() } else { environment::of_this_pane() };
        all.extend(self.inherited.clone());
        all.extend(self.variables.clone());
        self.with_provider(all)
    }

    pub fn write(&self, server: &Server) -> Result<SpecFile> {
        let mut file = private_files::create(server, private_files::SPEC)?;
        file.write_all(&serde_json::to_vec(self)?)?;
        let words = [&env::current_exe()?, Path::new("host"), file.path()];
        let command = words.map(|word| word.to_string_lossy().into_owned()).to_vec();
        Ok(SpecFile { path: file.into_temp_path(), command })
    }

    /// Reads the file and removes it.
    pub fn take(path: &Path) -> Result<Self> {
        let bytes =
            fs::read(path).context("this session was started once already; try `claude-sessions restore`")?;
        let spec = serde_json::from_slice(&bytes)?;
        fs::remove_file(path)?;
        Ok(spec)
    }

    fn with_provider(&self, mut environment: Environment) -> Result<Environment> {
        if let Some(provider) = &self.provider {
            provider.apply(&mut environment).map_err(|error| {
                anyhow::anyhow!("{error}. Try again where that is set. To use what is set here, give --this-provider to `new --resume` or `restore`")
            })?;
        }
        Ok(environment)
    }
}

impl SpecFile {
    /// Leaves the file for a host that has been started.
    pub fn keep(self) -> Result<()> {
        Ok(self.path.keep().map(drop)?)
    }
}

/// The first word of the launch command.
fn find_program(word: &str) -> Result<PathBuf> {
    let found = match word.strip_prefix("~/") {
        _ if word == "claude" => return program::find(),
        Some(rest) => Some(system::home().join(rest)),
        None if word.contains('/') => Some(word.into()),
        None => system::which(word).or_else(|| Some(system::home().join(".local/bin").join(word))),
    };
    let found = found.filter(|path| programs::is_executable(path));
    Ok(std::path::absolute(
        found
            .with_context(|| format!("cannot find {word:?}, the `command` under [new] in the config file"))?,
    )?)
}

/// A key in JSON is a string, and a variable's name need not be one.
mod pairs {
    use std::ffi::OsString;

    use serde::{Deserialize, Deserializer, Serializer};

    use crate::system::spawn::Environment;

    pub fn serialize<S: Serializer>(environment: &Environment, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(environment)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Environment, D::Error> {
        Ok(Vec::<(OsString, OsString)>::deserialize(deserializer)?.into_iter().collect())
    }
}
