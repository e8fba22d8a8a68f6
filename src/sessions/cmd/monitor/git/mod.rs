//! `monitor git`: the repository that a session works in.

mod repository;
mod view;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::options::{self, Shown};
use super::{Common, Follower, Monitor, Page, Preset};
use crate::sessions::ui::page::Toggle;
use crate::text::short_path;
use repository::{Repository, Status};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common<Part>,
    /// How many commits to show [default: 5, or 15 from --preset verbose]
    #[arg(short = 'n', long, value_name = "N")]
    commits: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    Files,
    Diff,
    Commits,
    Stashes,
    Ids,
}

impl options::Part for Part {
    fn key_and_preset(self) -> (char, Preset) {
        match self {
            Part::Files => ('f', Preset::Minimal),
            Part::Diff => ('d', Preset::Normal),
            Part::Commits => ('c', Preset::Normal),
            Part::Stashes => ('s', Preset::Verbose),
            Part::Ids => ('i', Preset::Debug),
        }
    }
}

impl Args {
    pub fn run(self) -> Result<u8> {
        let shown = self.common.shown(|settings| settings.git)?;
        let commits = self.commits.unwrap_or(if shown.preset >= Preset::Verbose { 15 } else { 5 });
        self.common.show(GitMonitor { follower: self.common.target.follow()?, shown, commits, found: None })
    }
}

struct GitMonitor {
    follower: Follower,
    shown: Shown<Part>,
    commits: usize,
    found: Option<(Repository, Status)>,
}

impl Monitor for GitMonitor {
    const REFRESH_GAP: Duration = Duration::from_millis(400);

    fn refresh(&mut self) -> Result<()> {
        self.follower.refresh();
        let repository = self.follower.folder().map(Repository::around).transpose()?.flatten();
        let status = repository.as_ref().map(|repository| repository.status(self.commits)).transpose()?;
        self.found = repository.zip(status);
        Ok(())
    }

    fn watched(&self) -> Vec<PathBuf> {
        let folders = match &self.found {
            Some((repository, _)) => repository.folders(),
            None => self.follower.folder().map(|folder| folder.join(".git")).into_iter().collect(),
        };
        [self.follower.watched_for_folder(), folders].concat()
    }

    fn page(&self, width: usize) -> Page {
        match (&self.found, self.follower.folder()) {
            (Some((repository, status)), _) => view::page(&repository.root, status, &self.shown, width),
            (None, Some(folder)) => {
                let explanation = format!(
                    "{} is not in a git repository. It shows here after `git init`.",
                    short_path(folder)
                );
                Page::waiting("No repository yet", &explanation, width)
            }
            (None, None) => self.follower.waiting(width),
        }
    }

    fn json(&self) -> Value {
        let Some((repository, status)) = &self.found else { return json!({ "root": null }) };
        let mut json = json!(status);
        json["root"] = json!(repository.root.to_string_lossy());
        json
    }

    /// For the ages of commits.
    fn redraw_after(&self) -> Option<Duration> {
        Some(Duration::from_secs(60))
    }

    fn toggles(&self) -> Vec<Toggle> {
        self.shown.toggles()
    }

    fn toggle(&mut self, key: char) {
        self.shown.toggle(key);
    }
}
