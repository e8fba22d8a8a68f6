//! The options that hold the badges, and how they are written.
//!
//! tmux leaks memory for each command that it parses from a string, such as a branch of `if`. So what runs at every
//! change has no branches. Its conditions are in the names of the options instead: see [`set_if`]. The one
//! `if`, for a refresh, is parsed only on the rare occasion that it holds.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::format::{differ, each_pane, each_session, equal, expanded, var, when};
use super::pane_id::PaneId;
use super::script::Script;
use super::server::{Server, or_empty};
use crate::state::Badge;

pub const PANE_STATUS: &str = "@claude_pane_status";
pub const WINDOW_STATUS: &str = "@claude_status";
/// The states of a window's panes when it was last ranked. Comparing shows cheaply that panes have come or gone.
pub const RANKED_PANES: &str = "@claude_ranked";
/// The window's layout at that time, if it had several panes.
pub const RANKED_LAYOUT: &str = "@claude_ranked_layout";
/// Set while a pane awaits a look: how many clients showed it then. Any other number means that it has had one.
pub const VIEWERS: &str = "@claude_viewers";
/// The names of the states of the sessions that no pane shows.
pub const PANELESS_STATES: &str = "@claude_paneless_states";

/// Those, and the states of all panes, as of the last change. The plugin sets the format that gathers those of one tmux session.
pub const ALL_STATES: &str = "@claude_all_states";
pub const ALL_STATES_FORMAT: &str = "@claude_all_states_fmt";
/// The summary as of the last change, and the plugin's format that computes it.
pub const SUMMARY_COUNTS: &str = "@claude_summary_counts";
pub const SUMMARY_COUNTS_FORMAT: &str = "@claude_summary_counts_fmt";
/// Formats that the plugin sets: whether a window needs `claude-status refresh`, and that command.
pub const REFRESH_DUE: &str = "@claude_refresh_due";
pub const REFRESH: &str = "@claude_refresh";

/// The tmux session that holds the warm pool of `claude-sessions`. Its panes are never listed or counted.
pub const SPARES: &str = "_claude-spares";

/// A folder, in which each session that starts keeps a log of its inputs.
const TRACE_FOLDER: &str = "@claude_trace";

/// What tmux holds for one pane.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PaneState {
    pub badge: Option<Badge>,
    pub awaits_look: bool,
}

pub struct PublishedPane {
    pub id: PaneId,
    /// Of its first process.
    pub pid: u32,
    pub state: PaneState,
}

/// What a new record has to know of its server, and of its pane if it has one.
pub struct PaneFacts {
    pub pid: Option<u32>,
    pub badge: Option<Badge>,
    pub cwd: Option<PathBuf>,
    pub delivery: Delivery,
    pub trace_folder: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Delivery {
    NoWait,
    /// The server speaks another protocol, or has a hook that could pause a script whose sender has left.
    Wait,
}

/// `None` if the pane is gone, or the socket now leads to another server than the one with this process id.
pub fn facts(server: &Server, server_pid: u32, pane: Option<PaneId>) -> Result<Option<PaneFacts>> {
    let about_pane = format!("#{{pane_id}} #{{pane_pid}} {} #{{pane_current_path}}", var(PANE_STATUS));
    let target = pane.map(|pane| pane.to_string()).unwrap_or_default();
    let script = Script::of(["display", "-p", &format!("#{{pid}} {}", var(TRACE_FOLDER))]).and([
        "display",
        "-pt",
        &target,
        if pane.is_some() { &about_pane } else { "" },
    ]);
    let output = match server.run(&script.and(["show-hooks", "-g", "after-set-option"])) {
        // tmux 3.1 refuses a target that is gone.
        Err(error) if error.to_string().contains("can't find pane") => return Ok(None),
        output => output?,
    };
    let mut lines = output.lines();
    let (answering_pid, trace_folder) =
        lines.next().and_then(|line| line.split_once(' ')).unwrap_or_default();
    let mut fields = lines.next().unwrap_or_default().splitn(4, ' ');
    let [id, pid, badge, cwd] = std::array::from_fn(|_| fields.next().unwrap_or_default());
    if answering_pid != server_pid.to_string() || id != target {
        return Ok(None);
    }
    let has_foreign_hook = lines.any(|hook| hook.contains('[') && !hook.contains(REFRESH));
    let can_post = server.speaks_our_protocol() && !has_foreign_hook;
    let path = |text: &str| (!text.is_empty()).then(|| PathBuf::from(text));
    Ok(Some(PaneFacts {
        pid: pid.parse().ok(),
        badge: badge.parse().ok(),
        cwd: path(cwd),
        delivery: if can_post { Delivery::NoWait } else { Delivery::Wait },
        trace_folder: path(trace_folder),
    }))
}

/// Every pane of the server. A linked window's panes come once for each link.
pub fn panes(server: &Server) -> Result<Vec<PublishedPane>> {
    list_panes(server, &["list-panes", "-a"])
}

/// `None` if it is gone.
pub fn pane(server: &Server, id: PaneId) -> Result<Option<PublishedPane>> {
    let in_window = list_panes(server, &["list-panes", "-t", &id.to_string()]);
    Ok(in_window?.into_iter().find(|pane| pane.id == id))
}

fn list_panes(server: &Server, command: &[&str]) -> Result<Vec<PublishedPane>> {
    let fields = ["#{pane_id}", "#{pane_pid}", &var(PANE_STATUS), &var(VIEWERS)];
    let rows = or_empty(server.list(command, fields))?;
    let pane = |[id, pid, badge, viewers]: [String; 4]| {
        let state = PaneState { badge: badge.parse().ok(), awaits_look: !viewers.is_empty() };
        Some(PublishedPane { id: id.parse().ok()?, pid: pid.parse().ok()?, state })
    };
    Ok(rows.into_iter().filter_map(pane).collect())
}

pub fn publish_paneless(server: &Server, badges: &[Badge]) -> Result<()> {
    let names = badges.iter().map(|badge| badge.name()).collect::<Vec<_>>().join(" ");
    // Every `set` repaints every client.
    if server.option(PANELESS_STATES)?.unwrap_or_default() == names {
        return Ok(());
    }
    let command: &[&str] = if names.is_empty() {
        &["set", "-gu", PANELESS_STATES]
    } else {
        &["set", "-g", PANELESS_STATES, &names]
    };
    server.run(&Script::of(command).then(count())).map(drop)
}

/// Sets the pane's state and its window's in one atomic step, unless the pane is gone.
pub fn publish(
    server: &Server,
    server_pid: u32,
    pane: PaneId,
    state: PaneState,
    delivery: Delivery,
) -> Result<()> {
    let target = pane.to_string();
    let is_our_server = equal("#{pid}", &server_pid.to_string());
    let set = |flags, option, value: &[&str]| set_if(&is_our_server, &[flags, &target], option, value);
    let badge = match state.badge {
        Some(badge) => set("-pt", PANE_STATUS, &[badge.name()]),
        None => set("-put", PANE_STATUS, &[]),
    };
    let viewers = match state.badge {
        Some(_) if state.awaits_look => set("-pFt", VIEWERS, &[&viewers_of(pane)]),
        _ => set("-put", VIEWERS, &[]),
    };
    let repair = refresh("").only_if(&target, &expanded(REFRESH_DUE));
    let script = badge.then(viewers).then(rank(&target)).then(count()).then(repair);
    match delivery {
        Delivery::NoWait => server.post(&script),
        Delivery::Wait => server.run(&script).map(drop),
    }
}

pub fn clear(pane: PaneId) -> Script {
    let target = pane.to_string();
    Script::of(["set", "-put", &target, PANE_STATUS]).and(["set", "-put", &target, VIEWERS])
}

/// Gives a window the most urgent state of its panes. It does nothing if the window is gone.
pub fn rank(window: &str) -> Script {
    let has_none = when(RANKED_PANES, "", "1");
    let most_urgent = var(&format!("{}:{RANKED_PANES}", most_urgent()));
    let mut script = Script::of(["set", "-qwFt", window, RANKED_PANES, &pane_states()])
        .then(set_if(RANKED_PANES, &["-wFt", window], WINDOW_STATUS, &[&most_urgent]))
        .then(set_if(RANKED_PANES, &["-wFt", window], RANKED_LAYOUT, &[&layout_if_split()]));
    for option in [WINDOW_STATUS, RANKED_LAYOUT, RANKED_PANES] {
        script = script.then(set_if(&has_none, &["-wut", window], option, &[]));
    }
    script
}

/// For a hook of a window whose panes may only have changed their sizes.
pub fn remember_layout() -> Script {
    set_if(RANKED_PANES, &["-wF"], RANKED_LAYOUT, &[&layout_if_split()])
}

/// Computes the summary, if the plugin is loaded.
pub fn count() -> Script {
    let without_last_space = var(&format!("E;s/ $//:{SUMMARY_COUNTS_FORMAT}"));
    set_if(REFRESH, &["-gF"], ALL_STATES, &[&(each_session(ALL_STATES_FORMAT) + &var(PANELESS_STATES))])
        .then(set_if(REFRESH, &["-gF"], SUMMARY_COUNTS, &[&without_last_space]))
}

/// A `set` that does nothing unless the condition holds: tmux expands an option's name as a format, and with `-q` it
/// ignores an empty name, as it ignores a target that is gone.
pub fn set_if(condition: &str, flags: &[&str], option: &str, value: &[&str]) -> Script {
    Script::of([&["set", "-q"], flags, &[&when(condition, option, "")], value].concat())
}

/// Format modifiers that reduce a run of states to the most urgent one.
pub fn most_urgent() -> String {
    Badge::ALL.map(|badge| format!("s/.*{badge}.*/{badge}/")).join(";")
}

/// A format: whether the window has gained or lost a pane with a state since it was ranked.
pub fn needs_ranking() -> String {
    differ(&var(RANKED_PANES), &pane_states())
}

pub fn count_viewers(pane: PaneId) -> Script {
    Script::of(["set", "-pFt", &pane.to_string(), VIEWERS, &viewers_of(pane)])
}

/// tmux 3.1 expands `set -pF` for the window's active pane, whatever the target. This format finds the right one.
fn viewers_of(pane: PaneId) -> String {
    each_pane(&when(&equal("#{pane_id}", &pane.to_string()), &viewers(), ""))
}

/// A format: the number of attached clients that have the pane on screen.
pub fn viewers() -> String {
    when(
        "window_zoomed_flag",
        &when("pane_active", "#{window_active_clients}", "0"),
        "#{window_active_clients}",
    )
}

/// Has tmux start `claude-status refresh`, with arguments that it expands now.
pub fn refresh(arguments: &str) -> Script {
    Script::of(["run", "-b", &format!("{} {arguments} >/dev/null 2>&1; true", expanded(REFRESH))])
}

fn layout_if_split() -> String {
    when(&equal("#{window_panes}", "1"), "", "#{window_layout}")
}

fn pane_states() -> String {
    each_pane(&var(PANE_STATUS))
}
