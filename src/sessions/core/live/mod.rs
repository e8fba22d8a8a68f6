//! The Claude Code sessions that are running now, however they were started.

mod claude_process;
mod search;

use std::path::PathBuf;

use rayon::prelude::*;

use self::claude_process::ClaudeProcess;
use self::search::Search;
use super::session::{Kind, Session, is_same_pane};
use super::{accounts, project, ralph, servers};
use crate::agent::claude::history::Summary;
use crate::agent::claude::status_file;
use crate::badge::{self, Pane};
use crate::tmux::Server;

/// Those in the known servers first, in tmux's order. A server that does not answer adds none.
pub fn list() -> Vec<Session> {
    with_details(brief_list())
}

/// Like [`list`], without reading each session's title and branch. [`add_details`] adds those.
pub fn brief_list() -> Vec<Session> {
    let mut sessions = brief_everywhere();
    sessions.retain(Session::is_in_scope);
    sessions
}

/// Also those that `--isolated` leaves out of [`list`].
pub fn everywhere() -> Vec<Session> {
    with_details(brief_everywhere())
}

pub fn brief_everywhere() -> Vec<Session> {
    Search::run(&servers::known())
}

/// Those that the server's panes show, without details.
pub fn on_server(server: &Server) -> Vec<Session> {
    let mut sessions = Search::run(std::slice::from_ref(server));
    sessions
        .retain(|session| session.pane.as_ref().is_some_and(|pane| servers::is_same(&pane.server, server)));
    sessions
}

/// The most urgent one, if the pane shows several.
pub fn in_pane(pane: &Pane) -> Option<Session> {
    let recorded = || {
        let mut alive = pane.records().into_iter().filter(|record| !record.owner.has_ended());
        let claude = alive.find_map(ClaudeProcess::recorded)?;
        claude.into_session(Some((pane.clone(), pane.server.pane(pane.id).ok()?.place)))
    };
    let is_there = |session: &Session| session.pane.as_ref().is_some_and(|other| is_same_pane(other, pane));
    let mut session = recorded().or_else(|| on_server(&pane.server).into_iter().find(is_there))?;
    add_details(&mut session);
    Some(session)
}

pub fn add_details(session: &mut Session) {
    session.branch = project::branch_of(&session.cwd);
    if let Ok(summary) = Summary::read(&session.transcript)
        && !summary.title.is_empty()
        && session.kind != Kind::Ralph
    {
        session.title = summary.title;
    }
}

pub fn with_details(mut sessions: Vec<Session>) -> Vec<Session> {
    // Starting the threads takes longer than a few transcripts do.
    if sessions.len() < 16 {
        sessions.iter_mut().for_each(add_details);
    } else {
        sessions.par_iter_mut().for_each(add_details);
    }
    sessions
}

/// The folders and files of which one changes whenever [`list`] would, titles aside. Ask again after each change.
pub fn watch_paths() -> Vec<PathBuf> {
    watch_paths_of(&servers::known())
}

pub fn watch_paths_of(servers: &[Server]) -> Vec<PathBuf> {
    let records_or_socket = |server: &Server| match server.socket().exists() {
        true => badge::folder(server).ok(),
        false => Some(server.socket().to_owned()),
    };
    let mut paths: Vec<PathBuf> = servers.iter().filter_map(records_or_socket).collect();
    paths.extend(accounts::config_dirs().iter().map(|folder| status_file::folder_in(folder)));
    paths.push(ralph::records_dir());
    paths
}
