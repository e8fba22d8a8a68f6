//! `activity`: sessions, messages, tokens and cost, computed from transcripts.

mod charts;
mod digest;
mod ledger;
mod part;
mod progress;
mod projects;
mod report;
mod saved;
mod view;

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;

use crate::agent::claude::history;
use crate::sessions::core::config;
use crate::sessions::ui::page::{Monitor, Page};
use crate::sessions::ui::pager::{self, Output};
use crate::sessions::ui::parts::{PartChoice, Preset, Shown};
use crate::text::one_line;
use ledger::Ledger;
use part::ActivityPart;
use progress::ProgressLine;
use projects::ProjectRoots;
use report::{ActivityReport, Period};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show messages, tokens and cost by day, model, project and session
    Activity(Arguments),
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Count only today and the days before it, N in all [default: all time]
    #[arg(long, value_name = "N")]
    days: Option<NonZeroU32>,
    /// Count all time, whatever the config file says
    #[arg(long, conflicts_with = "days")]
    all: bool,
    /// Count only the project of this folder, or of this name, with all its worktrees [default: this folder]
    #[arg(short, long, value_name = "DIR", num_args = 0..=1, default_missing_value = ".")]
    project: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Stay open and update as transcripts change
    #[arg(short, long, conflicts_with = "json")]
    watch: bool,
    /// Read every transcript again, and save nothing
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    parts: PartChoice<ActivityPart>,
}

/// The `[activity]` table of the config file.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    days: Option<NonZeroU32>,
    preset: Option<Preset>,
    show: Vec<ActivityPart>,
    hide: Vec<ActivityPart>,
}

impl Command {
    pub fn run(self) -> Result<u8> {
        let Command::Activity(args) = self;
        let Settings { days, preset, show, hide } = config::section("activity")?;
        let days = if args.all { None } else { args.days.or(days).map(NonZeroU32::get) };
        let mut activity = Activity {
            report: ActivityReport::empty(Period::last(days), None),
            warnings: Vec::new(),
            project: args.project,
            use_cache: !args.no_cache,
            is_first_scan: true,
        };
        let shown = args.parts.over(PartChoice { preset, show, hide });
        pager::show(&mut activity, shown, Output::new(args.json, !args.watch))?;
        for warning in &activity.warnings {
            eprintln!("claude-sessions: {}", one_line(warning));
        }
        Ok(0)
    }
}

struct Activity {
    report: ActivityReport,
    warnings: Vec<String>,
    project: Option<PathBuf>,
    use_cache: bool,
    is_first_scan: bool,
}

impl Monitor for Activity {
    type Part = ActivityPart;

    const REFRESH_GAP: Duration = Duration::from_secs(2);

    fn refresh(&mut self) -> Result<()> {
        // Later scans run behind a full screen, which a progress line would spoil.
        let progress = ProgressLine::new(std::mem::take(&mut self.is_first_scan));
        let ledger = Ledger::update(self.use_cache, &progress);
        let projects = ProjectRoots::of(&ledger.transcripts);
        let only = self.project.as_deref().map(|name| projects.find(name)).transpose()?;
        self.report =
            ActivityReport::new(&ledger.transcripts, &projects, Period::last(self.report.period.days), only);
        self.warnings = ledger.warnings;
        Ok(())
    }

    fn watched(&self) -> Vec<PathBuf> {
        [vec![history::projects_dir()], history::project_dirs()].concat()
    }

    fn page(&self, shown: &Shown<ActivityPart>, width: usize) -> Page {
        Page::new(view::headline(&self.report, width), view::body(&self.report, shown, width))
    }

    fn json(&self, _: &Shown<ActivityPart>) -> serde_json::Value {
        self.report.json()
    }
}
