//! `list`: every session, for people and for scripts.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::wanted;
use crate::badge::{self, Detail, Entry, Record};
use crate::state::Badge;
use crate::tmux::{PaneId, Server};
use crate::{system, text};

#[derive(Serialize)]
struct JsonRow<'a> {
    pane: Option<PaneId>,
    target: String,
    state: &'a str,
    since: Option<u64>,
    unseen: bool,
    agent: Option<&'a str>,
    host: Option<&'a str>,
    session_id: Option<&'a str>,
    cwd: Option<&'a Path>,
    tmux_session: Option<&'a str>,
    window_index: Option<u32>,
    window_name: Option<&'a str>,
    #[serde(flatten)]
    detail: Detail<'a>,
    text: Option<String>,
}

pub fn run(server: &Server, as_json: bool) -> Result<u8> {
    let entries = badge::list(server)?;
    let with_texts = entries.iter().zip(wanted::texts(server, &entries));
    let mut out = io::stdout().lock();
    if as_json {
        let rows: Vec<JsonRow> = with_texts.map(|(entry, text)| json_row(entry, text)).collect();
        writeln!(out, "{}", serde_json::to_string(&rows)?)?;
        return Ok(0);
    }
    let header = ["PANE", "STATE", "AGE", "WINDOW", "FOLDER", "DETAIL"].map(String::from).to_vec();
    let rows: Vec<_> = [header].into_iter().chain(with_texts.map(|(entry, text)| row(entry, text))).collect();
    let width = system::terminal_width();
    let lines =
        text::columns(&rows).into_iter().map(|line| text::fit(&line, width.unwrap_or(usize::MAX)) + "\n");
    out.write_all(lines.collect::<String>().as_bytes())?;
    Ok(0)
}

fn row(entry: &Entry, text: Option<String>) -> Vec<String> {
    let now = system::now();
    let folder = entry.cwd().map(text::short_path).unwrap_or_default();
    let mut detail = vec![entry.detail().describe(now)];
    if entry.verdict.unseen_answer.is_some() && entry.verdict.badge() != Some(Badge::Done) {
        detail.insert(0, "unseen answer".into());
    }
    let other_agent = entry.record.as_ref().filter(|record| record.agent_name() != Some("claude"));
    if let Some(name) = other_agent.and_then(Record::display_name) {
        detail.insert(0, name.into());
    }
    detail.retain(|part| !part.is_empty());
    let detail = [Some(detail.join(", ")).filter(|detail| !detail.is_empty()), text];
    let detail = detail.into_iter().flatten().collect::<Vec<_>>().join(": ");
    vec![entry.target(), entry.state().into(), entry.age(now), entry.place(), folder, detail]
}

fn json_row(entry: &Entry, text: Option<String>) -> JsonRow<'_> {
    let (window, record) = (entry.window.as_ref(), entry.record.as_ref());
    JsonRow {
        pane: entry.pane().map(|pane| pane.id),
        target: entry.target(),
        state: entry.state(),
        since: entry.since().map(|since| since / 1000),
        unseen: entry.verdict.unseen_answer.is_some(),
        agent: record.and_then(Record::agent_name),
        host: record.and_then(Record::host),
        session_id: record.and_then(|record| record.conversation.id.as_deref()),
        cwd: entry.cwd(),
        tmux_session: window.map(|window| window.tmux_session.as_str()),
        window_index: window.and_then(|window| window.index.parse().ok()),
        window_name: window.map(|window| window.name.as_str()),
        detail: entry.detail(),
        text,
    }
}
