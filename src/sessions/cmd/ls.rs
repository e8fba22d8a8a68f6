//! `ls`: listing sessions.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io;

use anyhow::Result;
use clap::builder::PossibleValuesParser;

use crate::sessions::core::listing::Listing;
use crate::sessions::core::project::Project;
use crate::sessions::core::scope::ProjectScope;
use crate::sessions::core::session::{Kind, Session, State};
use crate::sessions::core::{accounts, archive, conversations, drive, live, popup};
use crate::sessions::ui::{output, session_table};

#[derive(clap::Args)]
pub struct Arguments {
    /// Add the closed conversations of every project, except archived ones
    #[arg(short, long)]
    all: bool,
    /// List the archived conversations instead
    #[arg(long, conflicts_with = "all")]
    archived: bool,
    #[command(flatten)]
    scope: ProjectScope,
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
    #[arg(short, long, conflicts_with_all = ["all", "archived", "project", "status", "hide", "sort", "json"])]
    pub watch: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Column {
    Id,
    #[value(alias = "status")]
    State,
    Age,
    Where,
    Project,
    #[value(alias = "cwd", alias = "dir")]
    Folder,
    Name,
    Title,
}

pub fn run(Arguments { all, archived, scope, status, hide, sort, json, .. }: Arguments) -> Result<u8> {
    accounts::all()?;
    let is_in_scope = scope.filter()?;
    let is_shown = |state: State| {
        let is_in = |names: &[String]| names.iter().any(|name| name == state.name());
        (status.is_empty() || is_in(&status)) && !is_in(&hide)
    };
    let mut sessions = if archived { Vec::new() } else { live::list() };
    if (all || archived || !status.is_empty()) && is_shown(State::Closed) {
        let open: HashSet<String> = live::brief_everywhere().into_iter().map(|session| session.id).collect();
        let archive = archive::ids()?;
        let closed = conversations::all()?.into_iter().filter(|summary| !open.contains(&summary.id));
        sessions
            .extend(closed.filter(|summary| archive.contains(&summary.id) == archived).map(Session::closed));
    }
    sessions.retain(|session| is_shown(session.state) && is_in_scope(session));
    sort.apply(&mut sessions);
    if json {
        output::print_json(&sessions.iter().map(Listing::new).collect::<Vec<_>>())?;
    } else if sessions.is_empty() {
        eprintln!("No sessions.");
    } else {
        let question = |session: &Session| drive::question(session).map(|it| it.summary_with_choices());
        session_table::write(&mut io::stdout(), &sessions, question)?;
    }
    popup::hold();
    Ok(0)
}

impl Column {
    /// Among equals, the newest comes first.
    fn apply(self, sessions: &mut [Session]) {
        sessions.sort_by_key(|session| Reverse(session.since));
        match self {
            Self::Age => {}
            Self::Id => sessions.sort_by(|a, b| a.id.cmp(&b.id)),
            Self::State => sessions.sort_by_cached_key(|session| {
                // Finished headless runs, such as the rounds of a Ralph loop, would bury the conversations.
                (session.state == State::Closed && session.kind == Kind::Headless, session.urgency())
            }),
            Self::Where => sessions.sort_by_cached_key(|session| {
                let place = session.place.as_ref();
                let name = place.map(|place| place.session.clone()).or_else(|| session.location());
                (
                    session.process.is_none(),
                    name,
                    place.and_then(|place| place.window_index.parse::<u32>().ok()),
                )
            }),
            Self::Project => {
                sessions
                    .sort_by_cached_key(|it| (Project::of(&it.cwd).name().to_lowercase(), it.cwd.clone()));
            }
            Self::Folder => sessions.sort_by(|a, b| a.cwd.cmp(&b.cwd)),
            Self::Name => sessions.sort_by_cached_key(|session| session.label().to_lowercase()),
            Self::Title => sessions.sort_by_cached_key(|session| session.title.to_lowercase()),
        }
    }
}

fn states() -> impl Iterator<Item = &'static str> {
    State::all().map(State::name)
}
