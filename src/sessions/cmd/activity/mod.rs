//! `activity`: sessions, messages, tokens and cost, computed from transcripts.

mod digest;
mod progress;
mod report;
mod scan;
mod view;

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;

use crate::agent::claude::history;
use crate::sessions::core::config;
use crate::sessions::ui::page::{self, Mode, Monitor, Page};
use crate::text::one_line;
use progress::Progress;
use report::{Period, Report};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show sessions, messages, tokens and cost by day, model and project
    Activity(Args),
}

#[derive(clap::Args)]
pub struct Args {
    /// Count only today and the days before it, N in all [default: all time]
    #[arg(long, value_name = "N")]
    days: Option<NonZeroU32>,
    /// Count all time, whatever the config file says
    #[arg(long, conflicts_with = "days")]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Stay open and update as transcripts change
    #[arg(short, long, conflicts_with = "json")]
    watch: bool,
    /// Read every transcript, and neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    days: Option<NonZeroU32>,
}

impl Command {
    pub fn run(self) -> Result<u8> {
        let Command::Activity(args) = self;
        let settings: Settings = config::section("activity")?;
        let days = args.days.or(settings.days).filter(|_| !args.all).map(NonZeroU32::get);
        let report = Report::new(Period::last(days));
        let mut activity = Activity { report, use_cache: !args.no_cache, is_first_scan: true };
        page::show(&mut activity, Mode::new(args.json, !args.watch))?;
        for complaint in &activity.report.unreadable {
            eprintln!("claude-sessions: left out {}", one_line(complaint));
        }
        Ok(0)
    }
}

struct Activity {
    report: Report,
    use_cache: bool,
    is_first_scan: bool,
}

impl Monitor for Activity {
    const REFRESH_GAP: Duration = Duration::from_secs(2);

    fn refresh(&mut self) -> Result<()> {
        // Later scans run behind a full screen, which a progress line would spoil.
        let progress = Progress::new(std::mem::take(&mut self.is_first_scan));
        self.report = scan::scan(&Period::last(self.report.period.days), self.use_cache, &progress);
        Ok(())
    }

    fn watched(&self) -> Vec<PathBuf> {
        [vec![history::projects_dir()], history::project_dirs()].concat()
    }

    fn page(&self, width: usize) -> Page {
        Page::new(view::headline(&self.report, width), view::body(&self.report, width))
    }

    fn json(&self) -> serde_json::Value {
        self.report.json()
    }
}
