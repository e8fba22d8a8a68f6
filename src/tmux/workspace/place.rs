use std::fmt;

use anyhow::{Context, Result};

use crate::tmux::{PaneId, Server};

/// Where a pane is, by the names that a user sees.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub session: String,
    pub window_index: String,
    pub window_name: String,
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.session, self.window_index)
    }
}

impl Server {
    /// The pane's place, and its first process.
    pub fn locate(&self, pane: PaneId) -> Result<(Place, u32)> {
        let target = pane.to_string();
        let fields = ["#{pane_id}", "#{pane_pid}", "#{session_name}", "#{window_index}", "#{window_name}"];
        let rows = self.list(&["list-panes", "-t", &target], fields)?;
        let [_, pid, session, window_index, window_name] =
            rows.into_iter().find(|[id, ..]| *id == target).with_context(|| format!("no pane {pane}"))?;
        Ok((Place { session, window_index, window_name }, pid.parse()?))
    }
}
