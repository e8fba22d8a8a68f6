//! What to run in a new pane, on its way from whoever asks to `claude-sessions host`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::environment::{self, OF_THE_PANE};
use crate::agent::claude::program;
use crate::badge;
use crate::tmux::Server;

/// It travels in a private file: arguments can be long, and variables secret.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct LaunchSpec {
    pub folder: String,
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub variables: BTreeMap<String, String>,
    /// `None` when a shell runs the host: it has the right environment, and keeps the pane open.
    pub inherited: Option<Vec<(std::ffi::OsString, std::ffi::OsString)>>,
    /// Whether hooks may badge the pane.
    pub has_badge: bool,
    /// How long to wait first.
    pub delay: Duration,
}

impl LaunchSpec {
    pub fn new(folder: &str, arguments: Vec<String>) -> Result<Self> {
        Ok(Self {
            folder: folder.into(),
            program: program::find()?,
            arguments,
            variables: BTreeMap::new(),
            inherited: Some(environment::to_hand_on().into_iter().collect()),
            has_badge: true,
            delay: Duration::ZERO,
        })
    }

    /// Gives `run` the command that takes this spec.
    pub fn issue<T>(&self, server: &Server, run: impl FnOnce(&[String]) -> Result<T>) -> Result<T> {
        let mut file = tempfile::Builder::new().prefix("spec").tempfile_in(badge::folder(server)?)?;
        file.write_all(&serde_json::to_vec(self)?)?;
        let words = [&env::current_exe()?, Path::new("host"), file.path()];
        let outcome = run(&words.map(|word| word.to_string_lossy().into_owned()))?;
        file.keep()?;
        Ok(outcome)
    }

    /// Reads and removes the file, and takes on its environment.
    pub fn load(path: &Path) -> Result<Self> {
        let bytes =
            fs::read(path).context("this session was started once already; try `claude-sessions restore`")?;
        let spec: Self = serde_json::from_slice(&bytes)?;
        fs::remove_file(path)?;
        if let Some(inherited) = &spec.inherited {
            // SAFETY: the process has one thread.
            unsafe {
                let stale = env::vars_os().filter(|(name, _)| !OF_THE_PANE.iter().any(|kept| name == kept));
                stale.for_each(|(name, _)| env::remove_var(name));
                inherited.iter().for_each(|(name, value)| env::set_var(name, value));
            }
        }
        Ok(spec)
    }
}
