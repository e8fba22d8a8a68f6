//! Which `done` badges the user has seen.

use anyhow::Result;

use super::hooks;
use super::names::CLEAR_ON_VISIT;
use crate::tmux::pane_id::PaneId;
use crate::tmux::script::Script;
use crate::tmux::server::Server;
use crate::tmux::states;

/// The panes whose `done` has come onto a screen or left one, and is to be cleared for it.
/// `earlier` are those that tmux saw when it called, which may have gone back since.
pub fn looked_at(server: &Server, earlier: &[PaneId]) -> Result<Vec<PaneId>> {
    let now = server.matching("list-panes", "#{pane_id}", &hooks::is_looked_at())?;
    let mut panes: Vec<PaneId> = now.iter().filter_map(|pane| pane.parse().ok()).collect();
    panes.retain(|pane| !earlier.contains(pane));
    panes.extend(earlier);
    if !panes.is_empty() && server.is_off(CLEAR_ON_VISIT)? {
        for pane in panes.drain(..) {
            server.run(&states::count_viewers(pane))?;
        }
    }
    Ok(panes)
}

/// Returns whether it is on now.
pub fn toggle_clear_on_visit(server: &Server) -> Result<bool> {
    let turn_on = server.is_off(CLEAR_ON_VISIT)?;
    server.run(&Script::of(["set", "-g", CLEAR_ON_VISIT, if turn_on { "1" } else { "0" }]))?;
    Ok(turn_on)
}
