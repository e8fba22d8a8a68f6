//! `pick`: every conversation on one screen, to search, preview, answer, open, end or archive.
//!
//! `model` holds the state and knows no terminal. `keys` turns keys into changes and effects, and `view` draws.
//! `app` runs the loop, and `actions` carries the effects out. `worker` reads files and asks tmux on other threads.

mod actions;
mod app;
mod catalog;
mod filter;
mod keys;
mod list;
mod loader;
mod model;
mod notice;
mod order;
mod preview;
mod query;
mod reply;
mod row;
#[cfg(test)]
mod tests;
mod view;
mod worker;

use anyhow::{Result, ensure};
use serde::Deserialize;

use self::filter::{Filter, States};
use self::list::List;
use self::model::Model;
use self::order::{Order, Sort};
use crate::sessions::core::config;
use crate::sessions::core::project::{self, Project};
use crate::sessions::core::session::State;
use crate::sessions::ui;

#[derive(Default, clap::Args)]
pub struct Arguments {
    /// Text to search for at first
    query: Vec<String>,
    /// Start with every project
    #[arg(short, long, overrides_with = "project")]
    all: bool,
    /// Start with this project alone [default]
    #[arg(long)]
    project: bool,
    /// Start with only the sessions in these states
    #[arg(long, value_name = "STATE", value_delimiter = ',', value_parser = filter::state_parser())]
    status: Vec<State>,
    /// Start without the sessions in these states
    #[arg(long, value_name = "STATE", value_delimiter = ',', value_parser = filter::state_parser())]
    hide: Vec<State>,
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

pub fn run(Arguments { query, all, project, status, hide, sort }: Arguments) -> Result<u8> {
    let settings: Settings = config::section("picker")?;
    ensure!(ui::is_interactive(), "the picker needs a terminal; `claude-sessions ls` prints a list");
    let is_wanted = |state: &State| (status.is_empty() || status.contains(state)) && !hide.contains(state);
    let filter = Filter {
        all_projects: all || (settings.all && !project),
        states: State::all().filter(is_wanted).collect::<States>(),
        archive: false,
    };
    let order = Order { by: sort.unwrap_or(settings.sort), is_reversed: false };
    let working_dir = project::working_dir()?;
    let list = List::new(Project::of(&working_dir), filter, order);
    let mut model = Model::new(list, working_dir, settings.preview);
    keys::paste(&mut model, &query.join(" "));
    app::run(model)
}
