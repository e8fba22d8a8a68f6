//! Loading the plugin into a server, keeping it up to date, and unloading it.

use std::path::Path;

use anyhow::Result;

use super::names::{CLEAR_ON_VISIT, PROGRAM, SESSIONS_PROGRAM, TRAIL};
use super::{fragments, hooks, keys, programs, summary, tabs};
use crate::state::Badge;
use crate::tmux::format::{expanded, var, when};
use crate::tmux::overlay;
use crate::tmux::script::Script;
use crate::tmux::server::Server;
use crate::tmux::states::{self, PANE_STATUS, RANKED_PANES, REFRESH, REFRESH_DUE, VIEWERS, WINDOW_STATUS};

/// `sessions` is `claude-sessions`, if the caller knows where that is.
/// Loading twice changes nothing, and an option that the user has set stays.
pub fn load(server: &Server, status: &Path, sessions: Option<&Path>) -> Result<()> {
    let sessions = match sessions {
        Some(known) => Some(known.to_owned()),
        None => programs::find_sessions(server, status)?,
    };
    let status = programs::option_value(status)?;
    let sessions = sessions.as_deref().map(programs::option_value).transpose()?.unwrap_or_default();
    let mut script = Script::default();
    for (name, value) in defaults() {
        script = script.and(["set", "-goq", &name, &value]);
    }
    for (name, value) in formats(status, sessions, server.version()?) {
        script = script.and(["set", "-g", &name, &value]);
    }
    // A server that has run since version 0.1.0 still has these.
    for name in ["@claude_server_states", "@claude_window_badge"] {
        script = script.and(["set", "-gqu", name]);
    }
    server.run(&script.then(states::count()))?;
    crate::tmux::titles::install_hooks(server)?;
    keys::bind(server)?;
    update(server)?;
    hooks::install(server)?;
    // A client may have attached before the hooks were there.
    keys::announce(server)
}

/// Whether a hook that calls for a visit would also have called for a [`refresh`].
pub fn is_refresh_due(server: &Server) -> Result<bool> {
    let is_due = [expanded(REFRESH_DUE), when(&states::needs_ranking(), "1", ""), var(keys::NOTICE)].concat();
    Ok(!server.matching("list-windows", "#{window_id}", &when(&is_due, "1", ""))?.is_empty())
}

/// Mends what has gone out of date: windows whose panes have changed, tab formats, keys and hooks.
pub fn refresh(server: &Server) -> Result<()> {
    if server.option(REFRESH)?.is_none() {
        return Ok(());
    }
    update(server)?;
    hooks::repair(server)?;
    keys::announce(server)
}

/// Leaves the server as it was before [`load`], with no badges.
pub fn unload(server: &Server) -> Result<()> {
    hooks::remove(server)?;
    crate::tmux::titles::remove_hooks(server)?;
    let formats = formats(String::new(), String::new(), (0, 0));
    let stored =
        [hooks::REFRESH_PENDING, TRAIL, states::ALL_STATES, states::SUMMARY_COUNTS, states::PANELESS_STATES];
    let ours = formats.iter().map(|(name, _)| name.as_str()).chain(stored);
    server.run(&ours.fold(Script::default(), |all, name| all.and(["set", "-gqu", name])))?;
    server.run(&Script::of(["set", "-squ", fragments::TAB_BADGE]))?;
    tabs::restore(server)?;
    summary::remove(server)?;
    keys::unbind(server)?;
    overlay::remove(server)?;
    server.remove_messages()?;
    for (name, value) in defaults() {
        if server.option(&name)? == Some(value) {
            server.run(&Script::of(["set", "-gu", &name]))?;
        }
    }
    let has_badge = var(PANE_STATUS) + &var(VIEWERS) + &var(WINDOW_STATUS) + &var(RANKED_PANES);
    for pane in server.matching("list-panes", "#{pane_id}", &has_badge)? {
        server.run(&states::clear(pane.parse().map_err(anyhow::Error::msg)?).then(states::rank(&pane)))?;
    }
    Ok(())
}

fn update(server: &Server) -> Result<()> {
    // First, so that a change from here on starts another refresh.
    if server.option(hooks::REFRESH_PENDING)?.is_some() {
        server.run(&Script::of(["set", "-gqu", hooks::REFRESH_PENDING]))?;
    }
    let windows = server.matching("list-windows", "#{window_id}", &states::needs_ranking())?;
    for window in &windows {
        server.run(&states::rank(window))?;
    }
    if !windows.is_empty() {
        server.run(&states::count())?;
    }
    server.run(&fragments::choose_tab_badge())?;
    tabs::repair(server)?;
    let bindings = server.bindings()?;
    keys::replace_lost(server, &bindings)?;
    summary::apply(server, &bindings)
}

/// The options that users may set, with the values that they get otherwise.
fn defaults() -> impl Iterator<Item = (String, String)> {
    let switches = [CLEAR_ON_VISIT, tabs::AUTO_APPEND].map(|name| (name.to_owned(), "on".to_owned()));
    Badge::ALL.into_iter().flat_map(fragments::default_texts).chain(switches)
}

/// The options that are ours alone.
fn formats(status: String, sessions: String, version: (u32, u32)) -> Vec<(String, String)> {
    let own = [
        tabs::tripwire(),
        (REFRESH, format!("{status} refresh")),
        (PROGRAM, status),
        (SESSIONS_PROGRAM, sessions),
        (REFRESH_DUE, tabs::changed() + &hooks::any_missing()),
    ];
    let others = own.into_iter().chain(hooks::formats()).chain(summary::formats());
    others.map(|(name, format)| (name.to_owned(), format)).chain(fragments::all(version)).collect()
}
