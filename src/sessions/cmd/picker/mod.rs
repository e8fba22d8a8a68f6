//! `pick`: every conversation on one screen, to search, preview, open, end or archive.
//!
//! `model` turns events into effects and knows no terminal. `app` feeds it, and carries the effects out.

mod app;
mod catalog;
mod library;
mod list;
mod model;
mod preview;
mod project;
mod row;
mod search;
#[cfg(test)]
mod tests;
mod view;
mod worker;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::sessions::core::config;
use crate::sessions::ui;
use list::{Filter, List};
use model::Model;
use project::Project;
use row::{Order, Sort};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Search, preview and open conversations, live or closed
    Pick(Pick),
}

#[derive(Default, clap::Args)]
pub struct Pick {
    /// Text to search for at first
    query: Vec<String>,
    /// Start with every project
    #[arg(short, long, overrides_with = "project")]
    all: bool,
    /// Start with this project alone [default]
    #[arg(long)]
    project: bool,
    /// The column to sort by [default: state]
    #[arg(long, value_enum, value_name = "COLUMN")]
    sort: Option<Sort>,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    all: bool,
    sort: Sort,
    preview: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { all: false, sort: Sort::default(), preview: true }
    }
}

impl Command {
    pub fn run(self) -> Result<u8> {
        let Self::Pick(pick) = self;
        pick.run()
    }
}

/// The picker as the config file has it.
pub fn run_default() -> Result<u8> {
    Pick::default().run()
}

impl Pick {
    fn run(self) -> Result<u8> {
        let settings: Settings = config::section("picker")?;
        ensure!(ui::is_interactive(), "the picker needs a terminal; `claude-sessions ls` prints a list");
        let filter = Filter { all_projects: self.all || settings.all && !self.project, ..Filter::default() };
        let order = Order { by: self.sort.unwrap_or(settings.sort), is_reversed: false };
        let mut model = Model::new(List::new(Project::current()?, filter, order), settings.preview);
        model.paste(&self.query.join(" "));
        app::run(model)
    }
}
