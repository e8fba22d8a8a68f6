//! From what a user typed to one session or one pane. Every command names them through this file.

use anyhow::{Context, Result, bail};

use super::session::{Session, is_same_pane};
use super::{conversations, live, servers};
use crate::badge::Pane;
use crate::text;
use crate::tmux::{PaneId, Server};

/// A live session, by its id, pane (`%3`), name, window (`work:2`), folder name, title or id prefix, in that order.
pub fn live(name: &str) -> Result<Session> {
    among(&live::list(), name)
}

/// Like [`live`], among sessions that have been listed already.
pub fn among(sessions: &[Session], name: &str) -> Result<Session> {
    find_live(sessions, name)?
        .with_context(|| format!("no live session is called {name:?}; `claude-sessions ls` lists them"))
}

/// A live session, or else a closed conversation by its name or id prefix.
pub fn live_or_closed(name: &str) -> Result<Session> {
    let found = find_live(&live::list(), name)?;
    // A prefix that several conversations share is ambiguous, even if only one of them is live.
    let is_by_prefix = |session: &Session| session.id != name && session.id.starts_with(name);
    if let Some(session) = found {
        if is_by_prefix(&session) && session.name.as_deref() != Some(name) {
            conversations::find(name)?;
        }
        return Ok(session);
    }
    let summary = conversations::find(name)?
        .with_context(|| format!("no session is called {name:?}; `claude-sessions ls --all` lists them"))?;
    Ok(Session::closed(summary))
}

/// The pane that a tmux target such as `%3` names, whether or not Claude runs in it.
///
/// Each server has a `%3` of its own, so only the selected server is asked. With none selected, as outside tmux, all
/// are, and a pane that runs Claude is preferred.
pub fn pane(target: &str) -> Result<Pane> {
    if let Some(server) = servers::selected() {
        return Pane::find(&server, target);
    }
    let with_claude: Vec<Pane> = live::list().into_iter().filter_map(|session| session.pane).collect();
    let mut servers: Vec<Server> = servers::known();
    for pane in &with_claude {
        if !servers.iter().any(|server| servers::is_same(server, &pane.server)) {
            servers.push(pane.server.clone());
        }
    }
    let mut panes: Vec<Pane> = servers.iter().filter_map(|server| Pane::find(server, target).ok()).collect();
    let runs_claude = |pane: &Pane| with_claude.iter().any(|other| is_same_pane(pane, other));
    if panes.iter().any(runs_claude) {
        panes.retain(runs_claude);
    }
    if panes.len() > 1 {
        let sockets: Vec<_> = panes.iter().map(|pane| text::short_path(pane.server.socket())).collect();
        bail!(
            "{} tmux servers have a pane {target}; set CLAUDE_SESSIONS_SOCKET to one of:\n  {}",
            panes.len(),
            sockets.join("\n  ")
        );
    }
    panes.pop().with_context(|| format!("no tmux server has a pane {target}"))
}

fn find_live(sessions: &[Session], name: &str) -> Result<Option<Session>> {
    let selected = servers::selected();
    let is_on_selected_server = |session: &Session| match (&selected, &session.pane) {
        (Some(server), Some(pane)) => servers::is_same(server, &pane.server),
        _ => selected.is_none(),
    };
    if let Ok(id) = name.parse::<PaneId>() {
        let is_in_pane = |session: &&Session| session.pane.as_ref().is_some_and(|pane| pane.id == id);
        let matches = sessions.iter().filter(is_in_pane).filter(|session| is_on_selected_server(session));
        return only(matches.collect(), name);
    }
    let is_in_window = |session: &Session| session.place.as_ref().is_some_and(|it| it.to_string() == name);
    // A window of another server answers to its name only if the selected server has none by that name.
    let is_shadowed = || {
        let panes = selected.as_ref().and_then(|server| server.panes().ok()).unwrap_or_default();
        panes.iter().any(|pane| pane.place.to_string() == name)
    };
    let rules: [&dyn Fn(&Session) -> bool; 6] = [
        &|session| session.id == name,
        &|session| session.name.as_deref() == Some(name),
        &|session| is_in_window(session) && (is_on_selected_server(session) || !is_shadowed()),
        &|session| session.cwd.file_name().is_some_and(|folder| folder == name),
        &|session| session.title == name,
        // Last, because a word such as `db` can start an id by accident.
        &|session| !name.is_empty() && session.id.starts_with(name),
    ];
    let mut matches = rules.iter().map(|rule| sessions.iter().filter(|it| rule(it)).collect::<Vec<_>>());
    only(matches.find(|found| !found.is_empty()).unwrap_or_default(), name)
}

/// The one match, if any. Several are an error that lists them.
fn only(matches: Vec<&Session>, name: &str) -> Result<Option<Session>> {
    if matches.len() <= 1 {
        return Ok(matches.first().copied().cloned());
    }
    let row = |session: &&Session| {
        vec![
            session.short_id().into(),
            text::fit(session.label(), 30),
            session.location().unwrap_or_else(|| "closed".into()),
            text::short_path(&session.cwd),
        ]
    };
    let rows = text::columns(&matches.iter().map(row).collect::<Vec<_>>());
    bail!("{name:?} could be {} sessions; name one by its id:\n  {}", rows.len(), rows.join("\n  "))
}
