//! The name of a record's file.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::tmux::PaneId;

/// A hook can work this out from its environment alone, and a listing of the folder shows who shares a pane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RecordId {
    /// The pane that the process runs in. A background session and one in a popup have none.
    pub pane: Option<PaneId>,
    /// 0 stands for the pane's scripts, which come and go.
    pub pid: u32,
}

impl RecordId {
    pub fn of_scripts(pane: PaneId) -> Self {
        Self { pane: Some(pane), pid: 0 }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (pane, pid) = text.split_once('-')?;
        let pane = if pane == "none" { None } else { Some(PaneId(pane.parse().ok()?)) };
        Some(Self { pane, pid: pid.parse().ok()? })
    }
}

impl fmt::Display for RecordId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.pane {
            Some(pane) => write!(formatter, "{}-{}", pane.0, self.pid),
            None => write!(formatter, "none-{}", self.pid),
        }
    }
}
