//! A session as scripts see it: one element of `ls --json`.

use std::path::Path;

use serde::Serialize;

use super::accounts;
use super::drive::{self, Question};
use super::session::Session;
use crate::tmux::PaneId;

#[derive(Serialize)]
pub struct Listing<'a> {
    id: &'a str,
    name: Option<&'a str>,
    title: &'a str,
    cwd: &'a Path,
    branch: Option<&'a str>,
    account: Option<&'static str>,
    state: &'static str,
    /// Unix seconds.
    since: u64,
    kind: Option<&'static str>,
    remote: bool,
    pid: Option<u32>,
    pane: Option<PaneId>,
    socket: Option<&'a Path>,
    #[serde(rename = "where")]
    location: Option<String>,
    transcript: &'a Path,
    question: Option<Question>,
}

impl<'a> Listing<'a> {
    pub fn new(session: &'a Session) -> Self {
        Self {
            id: &session.id,
            name: session.name.as_deref(),
            title: &session.title,
            cwd: &session.cwd,
            branch: session.branch.as_deref(),
            account: accounts::of(&session.transcript).and_then(|account| account.name.as_deref()),
            state: session.state.name(),
            since: session.since / 1000,
            kind: session.process.map(|_| session.kind.name()),
            remote: session.is_remote,
            pid: session.pid(),
            pane: session.pane.as_ref().map(|pane| pane.id),
            socket: session.pane.as_ref().map(|pane| pane.server.socket()),
            location: session.location(),
            transcript: &session.transcript,
            question: drive::question(session),
        }
    }
}
