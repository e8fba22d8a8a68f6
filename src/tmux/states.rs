//! The options that hold the badges, and how they are written.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::format::{differ, each_pane, equal, expanded, var, when};
use super::{PaneId, Script, Server};
use crate::state::Badge;

pub const PANE_STATUS: &str = "@claude_pane_status";
pub const WINDOW_STATUS: &str = "@claude_status";
/// The states of a window's panes when it was last ranked. Comparing shows cheaply that panes have come or gone.
pub const RANKED_PANES: &str = "@claude_ranked";
/// How many clients showed a pane when it became `done`. Any other number means that it has been looked at.
pub const VIEWERS: &str = "@claude_viewers";
/// Formats that the plugin sets: whether a window needs `claude-status refresh`, and that command.
pub const REFRESH_DUE: &str = "@claude_refresh_due";
pub const REFRESH: &str = "@claude_refresh";

/// What has to be known about a pane before its badge is first written.
pub struct PaneFacts {
    pub pid: u32,
    pub badge: Option<Badge>,
    pub cwd: Option<PathBuf>,
    pub delivery: Delivery,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Delivery {
    Post,
    /// The server speaks another protocol, or has a hook that could pause a script whose sender has left.
    Await,
}

/// `None` if the pane is gone, or the socket now leads to another server than the one with this process id.
pub fn facts(server: &Server, server_pid: u32, pane: PaneId) -> Result<Option<PaneFacts>> {
    let target = pane.to_string();
    let script = Script::of([
        "display",
        "-p",
        "-t",
        &target,
        &format!("#{{pane_pid}} {} #{{pane_current_path}}", var(PANE_STATUS)),
    ])
    .and(["show-hooks", "-g", "after-set-option"]);
    let output = server.run(&script.only_if(&target, &is_there(server_pid, pane)))?;
    let mut lines = output.lines();
    let fields: Vec<&str> = lines.next().unwrap_or_default().splitn(3, ' ').collect();
    let [pid, badge, cwd] = fields[..] else { return Ok(None) };
    let has_foreign_hook = lines.any(|hook| hook.contains('[') && !hook.contains(REFRESH));
    Ok(Some(PaneFacts {
        pid: pid.parse().context("tmux gave no process id for the pane")?,
        badge: badge.parse().ok(),
        cwd: (!cwd.is_empty()).then(|| cwd.into()),
        delivery: if server.speaks_our_protocol() && !has_foreign_hook {
            Delivery::Post
        } else {
            Delivery::Await
        },
    }))
}

/// Sets the pane's state and its window's in one atomic step, unless the pane is gone.
pub fn publish(
    server: &Server,
    server_pid: u32,
    pane: PaneId,
    badge: Option<Badge>,
    delivery: Delivery,
) -> Result<()> {
    let target = pane.to_string();
    let write = match badge {
        Some(Badge::Done) => {
            Script::of(["set", "-pt", &target, PANE_STATUS, "done"]).then(count_viewers(pane))
        }
        Some(badge) => Script::of(["set", "-pt", &target, PANE_STATUS, badge.name()]),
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
