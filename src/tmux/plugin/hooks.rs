//! tmux hooks. Each tests a format, and only when there is something to do starts `claude-status refresh`.

use anyhow::Result;

use super::tabs;
use crate::tmux::format::{differ, each_pane, each_window, either, expanded, matches, var, when};
use crate::tmux::states::{self, PANE_STATUS, REFRESH_DUE, VIEWERS};
use crate::tmux::{Script, Server};

/// A hook is an array. This slot is far from those that `set-hook` and `set-hook -a` fill.
const SLOT: u32 = 742;
const LOOKED_AT_HERE: &str = "@claude_looked_at_here";
const LOOKED_AT_ANYWHERE: &str = "@claude_looked_at";
/// Set from the first change of a tab format until the refresh, so that a theme's hundred `set`s start one process.
pub const REFRESH_PENDING: &str = "@claude_refresh_pending";

pub fn formats() -> [(&'static str, String); 2] {
    let panes = each_pane(&when(&awaits_look(), &when(&viewers_changed(), "#{pane_id} ", ""), ""));
    [(LOOKED_AT_ANYWHERE, each_window(&panes)), (LOOKED_AT_HERE, panes)]
}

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
    let set = |all: Script, (name, action): (_, Script)| {
        all.and(["set-hook", "-g", &slot(name), &action.to_string()])
    };
    server.run(&all().into_iter().fold(Script::default(), set))?;
    if server.matching("list-windows", "#{window_id}", &any_missing())?.is_empty() {
        return Ok(());
    }
    for (name, action) in all() {
        for window in server.matching("list-windows", "#{session_id}:#{window_id}", &is_missing(name))? {
            server.run(&Script::of(["set-hook", "-t", &window, &slot(name), &action.to_string()]))?;
        }
    }
    Ok(())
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

fn all() -> [(&'static str, Script); 8] {
    let refresh_if = |looked_at: &str, or_else: &str| {
        let panes = expanded(looked_at);
        states::refresh(&panes).only_if_here(&when(or_else, "1", &panes))
    };
    // These fire once a window when a terminal is resized, so they look no further than their own window.
    let window_changed = || refresh_if(LOOKED_AT_HERE, &states::needs_ranking());
    // `pkill -9 claude` ends the watchers too. A badge on a pane that is back at its shell is worth a check.
    let may_be_orphan =
        each_pane(&when(PANE_STATUS, &when(&matches("*sh", "#{pane_current_command}"), "1", ""), ""));
    let view_changed = || refresh_if(LOOKED_AT_ANYWHERE, &either(&expanded(REFRESH_DUE), &may_be_orphan));
    let theme_changed = Script::of(["set", "-g", REFRESH_PENDING, "1"]).then(states::refresh(""));
    [
        ("session-window-changed", view_changed()),
        ("client-session-changed", view_changed()),
        // tmux 3.1 still counts the client that is leaving, so only a later look can tell.
        ("client-detached", states::refresh("").only_if_here(&each_window(&var(states::RANKED_PANES)))),
        ("window-layout-changed", window_changed()),
        ("window-pane-changed", window_changed()),
        ("window-linked", window_changed()),
        // Any `set` redraws, and the summary has lost a window.
        ("window-unlinked", Script::of(["set", "-gqu", REFRESH_PENDING])),
        ("after-set-option", theme_changed.only_if_here(&when(REFRESH_PENDING, "", &tabs::changed()))),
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
