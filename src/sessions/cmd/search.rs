//! `search`: the conversations in which something was said.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::Result;
use ratatui::crossterm::style::Stylize;
use rayon::prelude::*;
use serde::Serialize;

use crate::agent::claude::history::{Match, Phrase};
use crate::sessions::core::listing::Listing;
use crate::sessions::core::project::Project;
use crate::sessions::core::session::{Kind, Session};
use crate::sessions::core::{conversations, live, popup};
use crate::sessions::ui::excerpt::Excerpt;
use crate::sessions::ui::{output, session_table};
use crate::text;

const INDENT: &str = "    ";

#[derive(clap::Args)]
pub struct Arguments {
    /// What you or Claude said, in any letter case
    #[arg(required = true)]
    text: Vec<String>,
    /// Only in this project
    #[arg(long)]
    project: bool,
    /// Print a JSON array of `ls` rows, each with its `match`
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Found<'a> {
    #[serde(flatten)]
    listing: Listing<'a>,
    #[serde(rename = "match")]
    line: &'a str,
}

pub fn run(Arguments { text, project, json }: Arguments) -> Result<u8> {
    let phrase = Phrase::new(&text.join(" "))?;
    let project = if project { Some(Project::current()?) } else { None };
    let live = thread::spawn(live::brief_everywhere);
    let mut matches = search(&phrase, conversations::transcripts()?);
    let live = live.join().unwrap_or_default();

    let transcripts: Vec<PathBuf> = matches.keys().cloned().collect();
    let mut results: Vec<(Session, Match)> = Vec::new();
    for summary in conversations::without_copies(conversations::read(&transcripts)) {
        let Some(found) = matches.remove(&summary.path) else { continue };
        let mut running = live.iter().find(|session| session.id == summary.id).cloned();
        running.iter_mut().for_each(live::add_details);
        results.push((running.unwrap_or_else(|| Session::closed(summary)), found));
    }
    results.retain(|(session, _)| session.is_in_scope());
    results.retain(|(session, _)| project.as_ref().is_none_or(|project| project.holds(&session.cwd)));
    // The sort is stable, so the newest stay first within each group.
    results.sort_by_key(|(session, _)| session.kind == Kind::Headless);

    if json {
        let rows = results
            .iter()
            .map(|(session, found)| Found { listing: Listing::new(session), line: &found.line });
        output::print_json(&rows.collect::<Vec<_>>())?;
    } else if results.is_empty() {
        eprintln!("That was not said in any conversation.");
    } else {
        print(results)?;
    }
    popup::hold();
    Ok(0)
}

fn search(phrase: &Phrase, transcripts: Vec<PathBuf>) -> HashMap<PathBuf, Match> {
    let size = |path: &Path| path.metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
    let mut sized: Vec<(u64, PathBuf)> =
        transcripts.into_par_iter().filter_map(|path| Some((size(&path)?, path))).collect();
    // The largest go first, so that no core is left alone with one at the end.
    sized.sort_unstable_by_key(|(size, _)| Reverse(*size));
    let first_match = |(_, path): (u64, PathBuf)| match phrase.first_match(&path, || false) {
        Ok(found) => Some((path, found?)),
        Err(error) => {
            eprintln!("claude-sessions: cannot search {}: {error}", text::one_line(&text::short_path(&path)));
            None
        }
    };
    sized.into_iter().par_bridge().filter_map(first_match).collect()
}

/// The table of `ls`, with the matching line under each row.
fn print(results: Vec<(Session, Match)>) -> io::Result<()> {
    let (sessions, matches): (Vec<Session>, Vec<Match>) = results.into_iter().unzip();
    let columns = output::columns(&io::stdout());
    let width = columns.unwrap_or(usize::MAX);
    let mut table = session_table::lines(&sessions, width).into_iter();
    let mut text = table.next().unwrap_or_default() + "\n";
    for (row, found) in table.zip(&matches) {
        let Excerpt { before, mut phrase, after } = Excerpt::new(found, width.saturating_sub(INDENT.len()));
        if columns.is_some() {
            phrase = phrase.bold().to_string();
        }
        text += &format!("{row}\n{INDENT}{before}{phrase}{after}\n");
    }
    io::stdout().write_all(text.as_bytes())
}
