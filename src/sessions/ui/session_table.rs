//! The table of sessions that `ls` prints.

use std::io::{self, IsTerminal, Write};

use unicode_width::UnicodeWidthStr;

use super::output;
use crate::sessions::core::session::Session;
use crate::{system, text};

/// On a terminal, folders and titles are cut to fit.
pub fn write(out: &mut (impl Write + IsTerminal), sessions: &[Session]) -> io::Result<()> {
    let width = output::columns(out).unwrap_or(usize::MAX);
    out.write_all((lines(sessions, width).join("\n") + "\n").as_bytes())
}

/// The header, and then a line for each session.
pub fn lines(sessions: &[Session], width: usize) -> Vec<String> {
    let header = ["ID", "STATE", "AGE", "WHERE", "FOLDER", "NAME"].map(String::from).to_vec();
    let now = system::now();
    let rows = sessions.iter().map(|session| cells(session, now, width / 5));
    let lines = text::columns(&[header].into_iter().chain(rows).collect::<Vec<_>>());
    lines.iter().map(|line| text::fit(line, width)).collect()
}

fn cells(session: &Session, now: u64, widest: usize) -> Vec<String> {
    let mut folder = text::short_path(&session.cwd);
    if folder.width() > widest {
        folder = format!("…/{}", session.cwd.file_name().unwrap_or_default().display());
    }
    let tag = if session.is_remote { "[remote] " } else { "" };
    let name = format!("{tag}{}", session.name_and_title());
    vec![
        session.short_id().into(),
        session.state.name().into(),
        text::age(now.saturating_sub(session.since) / 1000),
        text::fit(session.location().as_deref().unwrap_or("-"), widest),
        text::fit(&folder, widest),
        name,
    ]
}
