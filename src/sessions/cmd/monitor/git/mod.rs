//! `monitor git`: the repository that a session works in.

mod part;
mod repository;
mod view;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::common::{CommonArgs, SessionMonitor};
use super::follower::Follower;
use crate::sessions::ui::page::{Monitor, Page};
use crate::sessions::ui::parts::{PartChoice, Preset, Shown};
use crate::text::short_path;
pub use part::GitPart;
use repository::{GitStatus, Repository};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    common: CommonArgs<GitPart>,
    /// How many commits to show [default: 5, or 15 from --preset verbose]
    #[arg(short = 'n', long, value_name = "N")]
    commits: Option<usize>,
}

impl Arguments {
    pub fn run(self, configured: PartChoice<GitPart>) -> Result<u8> {
        let shown = self.common.parts.over(configured);
        let commits = self.commits.unwrap_or(if shown.preset >= Preset::Verbose { 15 } else { 5 });
        self.common.show::<GitMonitor>(shown, commits)
    }
}

struct GitMonitor {
    folder: PathBuf,
    commits: usize,
    /// `None` while the folder is in no repository.
    found: Option<(Repository, GitStatus)>,
}

impl SessionMonitor for GitMonitor {
    type Options = usize;

    const NEEDS_CONVERSATION: bool = false;

    fn open(follower: &Follower, &commits: &usize) -> Result<Option<Self>> {
        Ok(follower.folder().map(|folder| GitMonitor { folder: folder.into(), commits, found: None }))
    }

    fn empty_json() -> Value {
        json!({ "root": null })
    }
}

impl Monitor for GitMonitor {
    type Part = GitPart;

    const REFRESH_GAP: Duration = Duration::from_millis(400);

    fn refresh(&mut self) -> Result<()> {
        let repository = Repository::around(&self.folder)?;
        let status = repository.as_ref().map(|repository| repository.status(self.commits)).transpose()?;
        self.found = repository.zip(status);
        Ok(())
    }

    fn watched(&self) -> Vec<PathBuf> {
        match &self.found {
            Some((repository, _)) => repository.folders(),
            None => vec![self.folder.join(".git")],
        }
    }

    fn page(&self, shown: &Shown<GitPart>, width: usize) -> Page {
        if let Some((repository, status)) = &self.found {
            return view::page(&repository.root, status, shown, width);
        }
        let folder = short_path(&self.folder);
        let explanation = format!("{folder} is not in a git repository. It shows here after `git init`.");
        Page::waiting("No repository yet", &explanation, width)
    }

    fn json(&self, _: &Shown<GitPart>) -> Value {
        let Some((repository, status)) = &self.found else { return Self::empty_json() };
        let mut json = json!(status);
        json["root"] = json!(repository.root.to_string_lossy());
        json
    }

    /// The ages of the commits change.
    fn redraw_after(&self) -> Option<Duration> {
        Some(Duration::from_secs(60))
    }
}
