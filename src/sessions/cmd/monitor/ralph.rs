//! `monitor ralph`: the loop of the project that a session works in.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use super::options::{self, Shown};
use super::{Common, Follower, Monitor, Page, Preset};
pub use crate::sessions::cmd::ralph::Part;
use crate::sessions::cmd::ralph::{Project, View};
use crate::sessions::ui::page::Toggle;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common<Part>,
}

impl options::Part for Part {
    fn key_and_preset(self) -> (char, Preset) {
        match self {
            Part::Rounds => ('r', Preset::Normal),
            Part::Checklist => ('c', Preset::Normal),
            Part::Ticked => ('x', Preset::Verbose),
            Part::Tokens => ('t', Preset::Verbose),
            Part::Ids => ('i', Preset::Debug),
        }
    }
}

impl Args {
    pub fn run(self) -> Result<u8> {
        let shown = self.common.shown(|settings| settings.ralph)?;
        self.common.show(RalphMonitor { follower: self.common.target.follow()?, shown, view: None })
    }
}

struct RalphMonitor {
    follower: Follower,
    shown: Shown<Part>,
    view: Option<View>,
}

impl Monitor for RalphMonitor {
    fn refresh(&mut self) -> Result<()> {
        self.follower.refresh();
        self.view = self.follower.folder().map(Project::holding).transpose()?.map(View::new);
        self.view.as_mut().map_or(Ok(()), View::refresh)
    }

    fn watched(&self) -> Vec<PathBuf> {
        self.view.iter().flat_map(View::watched).chain(self.follower.watched_for_folder()).collect()
    }

    fn page(&self, width: usize) -> Page {
        match &self.view {
            Some(view) => view.page_of(|part| self.shown.has(part), width),
            None => self.follower.waiting(width),
        }
    }

    fn json(&self) -> Value {
        self.view.as_ref().map(View::json).unwrap_or_default()
    }

    fn redraw_after(&self) -> Option<Duration> {
        self.view.as_ref()?.redraw_after()
    }

    fn toggles(&self) -> Vec<Toggle> {
        self.shown.toggles()
    }

    fn toggle(&mut self, key: char) {
        self.shown.toggle(key);
    }
}
