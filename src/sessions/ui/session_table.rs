//! The table of sessions that `ls` prints, and that `kill` and `archive` show before they ask.

use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::{ask, output};
use crate::sessions::core::accounts;
use crate::sessions::core::project::Project;
use crate::sessions::core::session::Session;
use crate::{system, text};

const HEADER: [&str; 8] = ["ID", "STATE", "AGE", "WHERE", "ACCOUNT", "PROJECT", "BRANCH", "NAME"];
/// The columns that are left out if no row has a value for them.
const OPTIONAL: [&str; 2] = ["ACCOUNT", "BRANCH"];

/// On a terminal, cells are cut to fit. `question` says what a blocked session asks.
pub fn write(
    out: &mut (impl Write + IsTerminal),
    sessions: &[Session],
    question: impl Fn(&Session) -> Option<String>,
) -> io::Result<()> {
    let terminal_width = output::columns(out);
    let width = terminal_width.unwrap_or(usize::MAX);
    let questions = [None].into_iter().chain(sessions.iter().map(question));
    let mut table = String::new();
    for (line, question) in lines(sessions, width).iter().zip(questions) {
        table += line;
        if let Some(question) = question {
            // A program that reads the table gets one line for each session.
            table += if terminal_width.is_some() { "\n" } else { "" };
            table += &text::fit(&format!("  asks: {question}"), width);
        }
        table += "\n";
    }
    out.write_all(table.as_bytes())
}

/// The header, and then a line for each session.
pub fn lines(sessions: &[Session], width: usize) -> Vec<String> {
    let mut projects = HashMap::new();
    let mut rows = vec![HEADER.map(String::from).to_vec()];
    rows.extend(sessions.iter().map(|session| cells(session, &mut projects, width / 7)));
    for (column, title) in HEADER.iter().enumerate().rev() {
        if OPTIONAL.contains(title) && rows[1..].iter().all(|row| row[column].is_empty()) {
            rows.iter_mut().for_each(|row| drop(row.remove(column)));
        }
    }
    text::columns(&rows).iter().map(|line| text::fit(line, width)).collect()
}

/// Lists the sessions, and asks whether to do something to them. `verb` is such as `End`.
pub fn confirm(verb: &str, sessions: &[Session]) -> Result<bool> {
    write(&mut io::stderr(), sessions, |_| None)?;
    let question = match sessions.len() {
        1 => format!("{verb} this session?"),
        count => format!("{verb} these {count} sessions?"),
    };
    ask::yes_or_no(&question)?.context("no answer, so nothing was ended; -f does not ask")
}

fn cells<'a>(session: &'a Session, projects: &mut HashMap<&'a Path, String>, widest: usize) -> Vec<String> {
    let project = projects.entry(&session.cwd).or_insert_with(|| Project::of(&session.cwd).name());
    let account = accounts::of(&session.transcript).and_then(|account| account.name.as_deref());
    let tag = if session.is_remote { "[remote] " } else { "" };
    vec![
        session.short_id().into(),
        session.state.name().into(),
        text::age(system::now().saturating_sub(session.since) / 1000),
        text::fit(session.location().as_deref().unwrap_or("-"), widest),
        text::fit(account.unwrap_or_default(), widest),
        text::fit(project, widest),
        text::fit(session.branch.as_deref().unwrap_or_default(), widest),
        format!("{tag}{}", session.name_and_title()),
    ]
}
