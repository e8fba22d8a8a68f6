//! `ls`.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io;

use anyhow::Result;
use clap::builder::PossibleValuesParser;

use crate::sessions::core::listing::Listing;
use crate::sessions::core::session::{Session, State};
use crate::sessions::core::{archive, conversations, live, popup};
use crate::sessions::ui::{output, session_table};

#[derive(clap::Args)]
pub struct Arguments {
    /// Add the closed conversations of every project, except archived ones
    #[arg(short, long)]
    all: bool,
    /// Only those in these states
    #[arg(long, value_name = "STATE", value_delimiter = ',', value_parser = PossibleValuesParser::new(states()))]
    status: Vec<String>,
    /// None in these states
    #[arg(long, value_name = "STATE", value_delimiter = ',', value_parser = PossibleValuesParser::new(states()))]
    hide: Vec<String>,
    /// The order of the rows
    #[arg(long, value_name = "COLUMN", default_value = "state")]
    sort: Column,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
    /// Open the picker, which stays up to date
    #[arg(short, long, exclusive = true)]
    pub watch: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Column {
    Id,
    #[value(alias = "status")]
    State,
    Age,
    Where,
    #[value(alias = "cwd", alias = "dir", alias = "project")]
    Folder,
    Name,
    Title,
}

pub fn run(Arguments { all, status, hide, sort, json, .. }: Arguments) -> Result<u8> {
    let mut rows: Vec<Session> = live::list();
    let is_shown = |state: &str| {
        (status.is_empty() || status.iter().any(|it| it == state)) && hide.iter().all(|it| it != state)
    };
    if (all || !status.is_empty()) && is_shown(State::Closed.name()) {
        let mut seen: HashSet<String> = rows.iter().map(|row| row.id.clone()).collect();
        seen.extend(archive::ids()?);
        let closed = conversations::all()?.into_iter();
        rows.extend(closed.filter(|it| seen.insert(it.id.clone())).map(Session::closed));
    }
    rows.retain(|row| is_shown(row.state.name()));
    rows.sort_by_key(|row| Reverse(row.since));
    match sort {
        Column::Age => {}
        Column::Id => rows.sort_by(|a, b| a.id.cmp(&b.id)),
        Column::State => rows.sort_by_key(Session::urgency),
        Column::Where => rows.sort_by_cached_key(|row| (row.process.is_none(), row.location())),
        Column::Folder => rows.sort_by(|a, b| a.cwd.cmp(&b.cwd)),
        Column::Name => rows.sort_by_cached_key(|row| row.label().to_lowercase()),
        Column::Title => rows.sort_by_cached_key(|row| row.title.to_lowercase()),
    }
    if json {
        output::print_json(&rows.iter().map(Listing::new).collect::<Vec<_>>())?;
    } else if rows.is_empty() {
        eprintln!("No sessions.");
    } else {
        session_table::write(&mut io::stdout(), &rows)?;
    }
    popup::hold();
    Ok(0)
}

fn states() -> impl Iterator<Item = &'static str> {
    State::all().map(State::name)
}
