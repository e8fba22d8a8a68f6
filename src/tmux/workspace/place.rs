use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::tmux::{PaneId, Script, Server, input};

/// Where a pane is, by the names that a user sees.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub session: String,
    pub window_index: String,
    pub window_name: String,
}

/// What tmux-resurrect keeps of a pane, and so what tells it again in another server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    pub session: String,
    pub window: String,
    pub pane: String,
    pub folder: PathBuf,
}

impl Seat {
    pub fn is_near(&self, other: &Self) -> bool {
        self.session == other.session && self.folder == other.folder
    }

    pub fn shares_window(&self, other: &Self) -> bool {
        self.is_near(other) && self.window == other.window
    }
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

    /// Every pane, with its first process.
    pub fn seats(&self) -> Result<Vec<(PaneId, u32, Seat)>> {
        let fields = [
            "#{pane_id}",
            "#{pane_pid}",
            "#{session_name}",
            "#{window_index}",
            "#{pane_index}",
            "#{pane_current_path}",
        ];
        let seat = |[id, pid, session, window, pane, folder]: [String; 6]| {
            Some((id.parse().ok()?, pid.parse().ok()?, Seat { session, window, pane, folder: folder.into() }))
        };
        Ok(self.list(&["list-panes", "-a"], fields)?.into_iter().filter_map(seat).collect())
    }

    pub fn folder_of(&self, pane: PaneId) -> Result<PathBuf> {
        self.expand(&pane.to_string(), "#{pane_current_path}").map(PathBuf::from)
    }

    /// What the pane shows, with wrapped lines joined and empty ones left out.
    pub fn text_of(&self, pane: PaneId) -> Result<String> {
        let screen = input::text(self, pane, 0)?;
        Ok(screen.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"))
    }

    /// What the pane shows, with the escape sequences for colours and attributes.
    pub fn styled_text_of(&self, pane: PaneId) -> Result<String> {
        self.run(&Script::of(["capture-pane", "-ep", "-t", &pane.to_string()]))
    }

    /// The panes of this pane's window: the active one first, then the one that was active before it.
    pub fn panes_around(&self, pane: PaneId) -> Result<Vec<PaneId>> {
        let fields = ["#{pane_active}#{pane_last}", "#{pane_id}"];
        let mut panes = self.list(&["list-panes", "-t", &pane.to_string()], fields)?;
        panes.sort();
        Ok(panes.iter().rev().filter_map(|[_, id]| id.parse().ok()).collect())
    }

    /// Has the pane's shell run a command. What was half typed there is a `C-y` away.
    pub fn type_command(&self, pane: PaneId, words: &[String]) -> Result<()> {
        // The space keeps it out of most shells' history.
        let line = format!(" {}", shlex::try_join(words.iter().map(String::as_str))?);
        let target = pane.to_string();
        let _ = self.run(&Script::of(["send-keys", "-X", "-t", &target, "cancel"]));
        let keys = Script::of(["send-keys", "-t", &target, "C-e", "C-u"])
            .and(["send-keys", "-t", &target, "-l", &line])
            .and(["send-keys", "-t", &target, "Enter"]);
        self.run(&keys).map(drop)
    }
}
