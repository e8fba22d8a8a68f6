//! `--project`, with which a command covers only one project's sessions.

use std::path::PathBuf;

use anyhow::Result;

use super::folders::real_folder;
use super::project::Project;
use super::session::Session;

#[derive(clap::Args)]
#[group(skip)]
pub struct ProjectScope {
    /// Only the sessions of this folder's project: its git repository, with every worktree [default: .]
    #[arg(short, long, value_name = "DIR", num_args = 0..=1, default_missing_value = ".")]
    project: Option<PathBuf>,
}

impl ProjectScope {
    /// A test of whether a session is covered. Without the flag, all are.
    pub fn filter(&self) -> Result<impl Fn(&Session) -> bool + use<>> {
        let folder = self.project.as_deref().map(real_folder).transpose()?;
        let project = folder.map(|folder| Project::of(folder.as_ref()));
        Ok(move |session: &Session| project.as_ref().is_none_or(|project| project.holds(&session.cwd)))
    }
}
