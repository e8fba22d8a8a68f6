//! What all the monitors have in common: their flags, and moving on when the session that they follow changes.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use super::follower::{Follower, TargetArgs};
use crate::sessions::core::session::Session;
use crate::sessions::ui::page::{Monitor, Page};
use crate::sessions::ui::pager::{self, Output};
use crate::sessions::ui::parts::{PartChoice, Shown, ViewPart};

/// A monitor of one conversation or of its folder. It is opened again whenever that becomes another one.
pub trait SessionMonitor: Monitor + Sized {
    /// What it takes from the command line.
    type Options;

    /// False if it shows only the folder, so that it need not wake for what happens in conversations.
    const NEEDS_CONVERSATION: bool = true;

    /// `None` while there is nothing to show.
    fn open(follower: &Follower, options: &Self::Options) -> Result<Option<Self>>;

    /// Called before each refresh, with the session as it is now.
    fn update_session(&mut self, _session: &Session) {}

    /// What `--json` prints while there is nothing to show.
    fn empty_json() -> Value;
}

#[derive(clap::Args)]
pub struct CommonArgs<P: ViewPart> {
    #[command(flatten)]
    pub target: TargetArgs,
    /// Print plain text once and exit
    #[arg(long)]
    once: bool,
    /// Print JSON once and exit
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pub parts: PartChoice<P>,
}

impl<P: ViewPart> CommonArgs<P> {
    pub fn output(&self) -> Output {
        Output::new(self.json, self.once)
    }

    /// Shows the monitor for whichever session the target leads to.
    pub fn show<M: SessionMonitor<Part = P>>(&self, shown: Shown<P>, options: M::Options) -> Result<u8> {
        let mut following =
            Following::<M> { follower: self.target.follow(M::NEEDS_CONVERSATION)?, options, monitor: None };
        pager::show(&mut following, shown, self.output())
    }
}

struct Following<M: SessionMonitor> {
    follower: Follower,
    options: M::Options,
    monitor: Option<M>,
}

impl<M: SessionMonitor> Monitor for Following<M> {
    type Part = M::Part;

    const REFRESH_GAP: Duration = M::REFRESH_GAP;

    fn refresh(&mut self) -> Result<()> {
        let has_moved_on = self.follower.refresh();
        if has_moved_on || self.monitor.is_none() {
            self.monitor = M::open(&self.follower, &self.options)?;
        }
        let Some(monitor) = &mut self.monitor else { return Ok(()) };
        if let Some(session) = self.follower.session() {
            monitor.update_session(session);
        }
        monitor.refresh()
    }

    fn watched(&self) -> Vec<PathBuf> {
        let mut paths = self.follower.watched();
        paths.extend(self.monitor.iter().flat_map(M::watched));
        paths
    }

    fn page(&self, shown: &Shown<M::Part>, width: usize) -> Page {
        match &self.monitor {
            Some(monitor) => monitor.page(shown, width),
            None => self.follower.waiting_page(width),
        }
    }

    fn json(&self, shown: &Shown<M::Part>) -> Value {
        self.monitor.as_ref().map_or_else(M::empty_json, |monitor| monitor.json(shown))
    }

    fn redraw_after(&self) -> Option<Duration> {
        self.monitor.as_ref()?.redraw_after()
    }

    fn needs_refresh(&self) -> bool {
        self.monitor.as_ref().is_some_and(M::needs_refresh)
    }
}
