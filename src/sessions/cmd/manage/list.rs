//! `ls`.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::popup;
use crate::agent::claude::history::{self, Summary};
use crate::sessions::core::archive;
use crate::sessions::core::live::{self, Kind, Live};
use crate::sessions::ui::output;
use crate::state::{Badge, Millis};
use crate::{system, text};

const CLOSED: &str = "closed";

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

#[derive(Serialize)]
pub struct Row {
    id: String,
    name: Option<String>,
    title: String,
    cwd: PathBuf,
    state: &'static str,
    /// Unix seconds.
    since: u64,
    kind: Option<&'static str>,
    remote: bool,
    pid: Option<u32>,
    pane: Option<String>,
    socket: Option<PathBuf>,
    #[serde(rename = "where")]
    whereabouts: Option<String>,
    transcript: PathBuf,
}

pub fn run(Arguments { all, status, hide, sort, json, .. }: Arguments) -> Result<u8> {
    let mut rows: Vec<Row> = live::list().into_iter().map(Row::from).collect();
    let is_shown = |state: &str| {
        (status.is_empty() || status.iter().any(|it| it == state)) && hide.iter().all(|it| it != state)
    };
    if (all || !status.is_empty()) && is_shown(CLOSED) {
        let mut seen: HashSet<String> = rows.iter().map(|row| row.id.clone()).collect();
        seen.extend(archive::ids()?);
        let closed = history::summaries(&history::all_transcripts()).into_iter();
        rows.extend(closed.filter(|it| it.has_prompt && seen.insert(it.id.clone())).map(Row::from));
    }
    rows.retain(|row| is_shown(row.state));
    rows.sort_by_key(|row| Reverse(row.since));
    match sort {
        Column::Age => {}
        Column::Id => rows.sort_by(|a, b| a.id.cmp(&b.id)),
        Column::State => rows.sort_by_key(|row| states().position(|state| state == row.state)),
        Column::Where => rows.sort_by_cached_key(|row| (row.whereabouts.is_none(), row.whereabouts.clone())),
        Column::Folder => rows.sort_by(|a, b| a.cwd.cmp(&b.cwd)),
        Column::Name => rows.sort_by_cached_key(|row| row.name.as_ref().unwrap_or(&row.title).to_lowercase()),
        Column::Title => rows.sort_by_cached_key(|row| row.title.to_lowercase()),
    }
    if json {
        output::print_json(&rows)?;
    } else if rows.is_empty() {
        eprintln!("No sessions.");
    } else {
        write_table(&mut io::stdout(), &rows)?;
    }
    popup::hold();
    Ok(0)
}

/// Least for the session that most needs the user, and then for the one that changed last.
pub fn urgency(live: &Live) -> (bool, Option<Badge>, Reverse<Millis>) {
    (live.badge.is_none(), live.badge, Reverse(live.since))
}

fn states() -> impl Iterator<Item = &'static str> {
    Badge::ALL.map(Badge::name).into_iter().chain(["idle", CLOSED])
}

/// On a terminal, folders and titles are cut to fit.
pub fn write_table(out: &mut (impl Write + IsTerminal), rows: &[Row]) -> io::Result<()> {
    let width = output::columns(out).unwrap_or(usize::MAX);
    let header = ["ID", "STATE", "AGE", "WHERE", "FOLDER", "NAME"].map(String::from).to_vec();
    let now = system::now() / 1000;
    let cells = rows.iter().map(|row| row.cells(now, width / 5));
    let lines = text::columns(&[header].into_iter().chain(cells).collect::<Vec<_>>());
    out.write_all(lines.iter().map(|line| text::fit(line, width) + "\n").collect::<String>().as_bytes())
}

impl Row {
    fn cells(&self, now: u64, widest: usize) -> Vec<String> {
        let mut folder = text::short_path(&self.cwd);
        if folder.width() > widest {
            folder = format!("…/{}", self.cwd.file_name().unwrap_or_default().display());
        }
        let tag = if self.remote { "[remote] " } else { "" };
        let name = match &self.name {
            Some(name) if *name != self.title => format!("{tag}{name}: {}", self.title),
            _ => format!("{tag}{}", self.title),
        };
        vec![
            live::short_id(&self.id).into(),
            self.state.into(),
            text::age(now.saturating_sub(self.since)),
            text::fit(self.whereabouts.as_deref().unwrap_or("-"), widest),
            text::fit(&folder, widest),
            name,
        ]
    }
}

impl From<Live> for Row {
    fn from(live: Live) -> Self {
        Self {
            state: live.state(),
            whereabouts: Some(live.whereabouts()),
            since: live.since / 1000,
            kind: Some(match live.kind {
                Kind::Interactive => "interactive",
                Kind::Background { .. } => "background",
                Kind::Print => "headless",
            }),
            remote: live.is_remote,
            pid: Some(live.pid),
            pane: live.pane.as_ref().map(|pane| pane.id.to_string()),
            socket: live.pane.map(|pane| pane.server.socket().into()),
            id: live.id,
            name: Some(live.name),
            title: live.title,
            cwd: live.cwd,
            transcript: live.transcript,
        }
    }
}

impl From<Summary> for Row {
    fn from(summary: Summary) -> Self {
        Self {
            id: summary.id,
            name: None,
            title: summary.title,
            cwd: summary.cwd.unwrap_or_default(),
            state: CLOSED,
            since: summary.modified.max(0) as u64,
            kind: None,
            remote: false,
            pid: None,
            pane: None,
            socket: None,
            whereabouts: None,
            transcript: summary.path,
        }
    }
}
