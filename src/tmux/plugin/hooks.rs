//! tmux hooks. Each tests a format, and only when there is something to do starts `claude-status refresh`.

use anyhow::Result;

use super::names::CLEAR_ON_VISIT;
use super::{fragments, keys, summary, tabs};
use crate::tmux::format::{
    differ, each_own_window, each_pane, each_session, each_window, equal, expanded, matches, var, when,
};
use crate::tmux::script::Script;
use crate::tmux::server::Server;
use crate::tmux::states::{self, PANE_STATUS, REFRESH_DUE, VIEWERS};

/// A hook is an array. This slot is far from those that `set-hook` and `set-hook -a` fill.
const SLOT: u32 = 742;
/// Formats that list the panes that awaited a look and have had it: in this window, and in this session.
const LOOKED_AT_HERE: &str = "@claude_looked_at_here";
const LOOKED_AT_IN_SESSION: &str = "@claude_looked_at";
/// Set from the first change of an option or a key until the refresh, so that a theme's hundred `set`s start one process.
pub const REFRESH_PENDING: &str = "@claude_refresh_pending";

pub fn formats() -> [(&'static str, String); 2] {
    let panes = each_pane(&when(&awaits_look(), &when(&viewers_changed(), "#{pane_id} ", ""), ""));
    [(LOOKED_AT_IN_SESSION, each_own_window(&panes)), (LOOKED_AT_HERE, panes)]
}

/// A format: whether this pane awaits a look, and has come onto a screen or left one since.
pub fn is_looked_at() -> String {
    when(&awaits_look(), &viewers_changed(), "")
}

/// A format: whether a user's `set-hook` has removed one of ours, or hides it in this session or window.
pub fn any_missing() -> String {
    all().map(|(name, _)| is_missing(name)).concat()
}

pub fn missing(server: &Server) -> Result<Vec<&'static str>> {
    let mut names = Vec::new();
    for (name, _) in all() {
        if !server.matching("list-windows", "#{window_id}", &is_missing(name))?.is_empty() {
            names.push(name);
        }
    }
    Ok(names)
}

pub fn install(server: &Server) -> Result<()> {
    let set = |all: Script, (name, action): (_, String)| all.and(["set-hook", "-g", &slot(name), &action]);
    server.run(&all().into_iter().fold(Script::default(), set))?;
    // A session's or window's own hook hides the global ones of that name, so ours has to be added beside it.
    for (name, action) in all() {
        for window in server.matching("list-windows", "#{session_id}:#{window_id}", &is_missing(name))? {
            server.run(&Script::of(["set-hook", "-t", &window, &slot(name), &action]))?;
        }
    }
    Ok(())
}

pub fn repair(server: &Server) -> Result<()> {
    if server.matching("list-windows", "#{window_id}", &any_missing())?.is_empty() {
        Ok(())
    } else {
        install(server)
    }
}

/// The slots of the hooks that the shell plugin has left in the server, such as `session-window-changed[0]`.
pub fn of_shell_plugin(server: &Server) -> Vec<String> {
    let hooks = server.run(&Script::of(["show-hooks", "-g", "session-window-changed"])).unwrap_or_default();
    let theirs =
        hooks.lines().filter(|hook| hook.contains(CLEAR_ON_VISIT) && hook.contains(states::WINDOW_STATUS));
    theirs.filter_map(|hook| hook.split(' ').next()).map(String::from).collect()
}

pub fn remove(server: &Server) -> Result<()> {
    for (name, _) in all() {
        server.run(&Script::of(["set-hook", "-gu", &slot(name)]))?;
        for window in server.matching("list-windows", "#{session_id}:#{window_id}", &var(&slot(name)))? {
            server.run(&Script::of(["set-hook", "-ut", &window, &slot(name)]))?;
        }
    }
    Ok(())
}

fn all() -> [(&'static str, String); 10] {
    let refresh_if =
        |panes: String, or_else: &str| states::refresh(&panes).as_hook_if(&when(or_else, "1", &panes));
    // These fire once a window when a terminal is resized, so they look no further than their own window.
    let window_changed = || refresh_if(expanded(LOOKED_AT_HERE), &states::needs_ranking());
    // `pkill -9 claude` ends the watchers too. A badge on a pane that is back at its shell is worth a check.
    let may_be_orphan =
        each_pane(&when(PANE_STATUS, &when(&matches("*sh", "#{pane_current_command}"), "1", ""), ""));
    let view_changed = |also: &str| {
        refresh_if(
            each_session(LOOKED_AT_IN_SESSION),
            &[&expanded(REFRESH_DUE), &may_be_orphan, also].concat(),
        )
    };
    let refresh_soon = || Script::of(["set", "-g", REFRESH_PENDING, "1"]).then(states::refresh(""));
    let refresh_soon_if = |condition: &str| refresh_soon().as_hook_if(&when(REFRESH_PENDING, "", condition));
    let refresh_for_option = refresh_soon_if(&(tabs::changed() + &summary::is_outdated()));
    [
        ("session-window-changed", view_changed("")),
        // This one also fires when a client attaches, who may be the first that can be told about the keys.
        ("client-session-changed", view_changed(&var(keys::NOTICE))),
        // tmux 3.1 still counts the client that is leaving, so only a later look can tell.
        ("client-detached", states::refresh("").as_hook_if(&each_window(&var(states::RANKED_PANES)))),
        ("window-layout-changed", format!("{} ;{}", window_changed(), states::remember_layout())),
        ("window-pane-changed", window_changed()),
        ("window-linked", window_changed()),
        ("window-unlinked", states::count().to_string()),
        ("after-set-option", format!("{refresh_for_option} ;{}", fragments::choose_tab_badge())),
        ("after-bind-key", refresh_soon_if("1")),
        // The two hooks above do not fire before there is a session, and so miss the rest of tmux.conf at the start.
        ("session-created", refresh_soon_if(&equal("#{S:x}", "x"))),
    ]
}

/// A `done` that was set by hand has no count of viewers.
fn awaits_look() -> String {
    matches("*[0-9]*", &format!("{}{}", var(VIEWERS), var(&format!("s/done/0/:{PANE_STATUS}"))))
}

fn viewers_changed() -> String {
    differ(&when(VIEWERS, &var(VIEWERS), "0"), &states::viewers())
}

fn is_missing(name: &str) -> String {
    when(&slot(name), "", "1")
}

fn slot(name: &str) -> String {
    format!("{name}[{SLOT}]")
}
