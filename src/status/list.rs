//! `list`: every Claude pane, for people and for scripts.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use crate::badge::{self, Detail, Entry};
use crate::tmux::{PaneId, Server};
use crate::{system, text};

#[derive(Serialize)]
struct Row<'a> {
    pane: PaneId,
    state: &'a str,
    since: Option<u64>,
    session_id: Option<&'a str>,
    cwd: Option<&'a Path>,
    tmux_session: &'a str,
    window_index: u32,
    window_name: &'a str,
    #[serde(flatten)]
    detail: Detail<'a>,
}

pub fn run(server: &Server, as_json: bool) -> Result<u8> {
    let (entries, now) = (badge::list(server)?, system::now());
    let mut out = io::stdout().lock();
    if as_json {
        let rows: Vec<Row> = entries.iter().map(json_row).collect();
        writeln!(out, "{}", serde_json::to_string(&rows)?)?;
    } else {
        let header = ["PANE", "STATE", "AGE", "WINDOW", "FOLDER", "DETAIL"].map(String::from).to_vec();
        let row = |entry: &Entry| {
            let folder = entry.cwd().map(text::short_path).unwrap_or_default();
            let detail = entry.detail().describe(now);
            vec![
                entry.pane.id.to_string(),
                entry.state().into(),
                entry.age(now),
                entry.place(),
                folder,
                detail,
            ]
        };
        text::table(&mut out, &[header].into_iter().chain(entries.iter().map(row)).collect::<Vec<_>>())?;
    }
    Ok(0)
}

fn json_row(entry: &Entry) -> Row<'_> {
    Row {
        pane: entry.pane.id,
        state: entry.state(),
        since: entry.since().map(|since| since / 1000),
        session_id: entry.record.as_ref().and_then(|record| record.session_id.as_deref()),
        cwd: entry.cwd(),
        tmux_session: &entry.tmux_session,
        window_index: entry.window_index.parse().unwrap_or_default(),
        window_name: &entry.window_name,
        detail: entry.detail(),
    }
}
