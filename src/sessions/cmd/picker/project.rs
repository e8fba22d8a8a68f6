//! What "this project" means.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::agent::claude::history;
use crate::sessions::core::folders;

/// The git repository around the working directory, with all its folders, or else that directory alone.
#[derive(Clone)]
pub struct Project {
    pub working_dir: PathBuf,
    pub repository: Option<PathBuf>,
}

impl Project {
    pub fn current() -> Result<Self> {
        let working_dir =
            env::current_dir().context("cannot read the working directory; change to another")?;
        let repository = folders::repository(&working_dir).map(Path::to_owned);
        Ok(Self { working_dir, repository })
    }

    pub fn root(&self) -> &Path {
        self.repository.as_ref().unwrap_or(&self.working_dir)
    }

    pub fn holds(&self, cwd: &Path) -> bool {
        cwd == self.working_dir || self.repository.as_ref().is_some_and(|root| cwd.starts_with(root))
    }

    /// Where its transcripts are likely to be. Only a transcript itself can tell for sure.
    pub fn transcript_folders(&self) -> Vec<PathBuf> {
        let Some(root) = &self.repository else { return vec![history::project_dir(&self.working_dir)] };
        let name = history::project_name(root);
        let mut folders = history::project_dirs();
        folders.retain(|folder| {
            let rest = folder.file_name().and_then(|folder| folder.to_str()?.strip_prefix(&name));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
        });
        folders
    }
}
