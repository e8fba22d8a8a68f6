//! The options that hold the badges, and how they are written.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::format::{differ, each_pane, equal, expanded, var, when};
use super::server::is_timeout;
use super::{PaneId, Script, Server};
use crate::state::Badge;

pub const PANE_STATUS: &str = "@claude_pane_status";
pub const WINDOW_STATUS: &str = "@claude_status";
/// The states of a window's panes when it was last ranked. Comparing shows cheaply that panes have come or gone.
pub const RANKED_PANES: &str = "@claude_ranked";
/// Set while a pane awaits a look: how many clients showed it then. Any other number means that it has had one.
pub const VIEWERS: &str = "@claude_viewers";
/// Formats that the plugin sets: whether a window needs `claude-status refresh`, and that command.
pub const REFRESH_DUE: &str = "@claude_refresh_due";
pub const REFRESH: &str = "@claude_refresh";

/// The badges of the sessions that no pane shows.
pub const PANELESS_STATES: &str = "@claude_paneless_states";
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
    Post,
    /// The server speaks another protocol, or has a hook that could pause a script whose sender has left.
    Await,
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
        delivery: if can_post { Delivery::Post } else { Delivery::Await },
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
    let rows = match server.list(command, ["#{pane_id}", "#{pane_pid}", &var(PANE_STATUS), &var(VIEWERS)]) {
        // The pane is gone, or the server is still reading its configuration and has no session.
        Err(error) if !is_timeout(&error) => Vec::new(),
        rows => rows?,
    };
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
    server.run(&Script::of(command)).map(drop)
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
    let write = match state.badge {
        Some(badge) => {
            let forget_viewers = || Script::of(["set", "-put", &target, VIEWERS]);
            let viewers = if state.awaits_look { count_viewers(pane) } else { forget_viewers() };
            Script::of(["set", "-pt", &target, PANE_STATUS, badge.name()]).then(viewers)
        }
        None => clear(pane),
    };
    let repair = refresh("").only_if(&target, &expanded(REFRESH_DUE));
    let script = write.then(rank(&target)).then(repair).only_if(&target, &is_there(server_pid, pane));
    match delivery {
        Delivery::Post => server.post(&script),
        Delivery::Await => server.run(&script).map(drop),
    }
}

pub fn clear(pane: PaneId) -> Script {
    let target = pane.to_string();
    Script::of(["set", "-put", &target, PANE_STATUS]).and(["set", "-put", &target, VIEWERS])
}

/// Gives a window the most urgent state of its panes.
pub fn rank(window: &str) -> Script {
    let most_urgent = most_urgent();
    let set =
        Script::of(["set", "-wFt", window, WINDOW_STATUS, &var(&format!("{most_urgent}:{RANKED_PANES}"))]);
    let unset = Script::of(["set", "-wut", window, WINDOW_STATUS]).and(["set", "-wut", window, RANKED_PANES]);
    Script::of(["set", "-wFt", window, RANKED_PANES, &pane_states()]).and([
        "if",
        "-Ft",
        window,
        &var(RANKED_PANES),
        &set.to_string(),
        &unset.to_string(),
    ])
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
    // tmux 3.1 expands `set -pF` for the window's active pane, whatever the target.
    let count = each_pane(&when(&equal("#{pane_id}", &pane.to_string()), &viewers(), ""));
    Script::of(["set", "-pFt", &pane.to_string(), VIEWERS, &count])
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

fn pane_states() -> String {
    each_pane(&var(PANE_STATUS))
}

/// tmux falls back to some other pane when a target is gone, and a restarted server reuses pane ids.
fn is_there(server_pid: u32, pane: PaneId) -> String {
    equal("#{pid}#{pane_id}", &format!("{server_pid}{pane}"))
}
