//! Listing panes, and the pane options by which we recognise our own.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::tmux::format::var;
use crate::tmux::{PaneId, Script, Server};

/// One row of `list-panes`.
#[derive(Clone, Debug)]
pub struct PaneInfo {
    pub id: PaneId,
    /// The process that tmux started in it.
    pub pid: u32,
    pub tty: String,
    pub session_id: String,
    pub place: Place,
    /// Its number in its window.
    pub index: String,
    /// The working directory of its foreground program. Empty if tmux cannot tell.
    pub folder: PathBuf,
    /// Its program has ended, and `remain-on-exit` keeps it open.
    pub is_dead: bool,
    /// Someone has named its window, so tmux no longer names it after the running program.
    pub has_named_window: bool,
    is_active: bool,
    was_active_last: bool,
    marks: [String; Mark::ALL.len()],
}

/// A window, by the names that a user sees. It is displayed as `work:2`.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub session: String,
    pub window_index: String,
    pub window_name: String,
}

/// A pane option of ours.
#[derive(Clone, Copy)]
pub enum Mark {
    /// The folder that we started Claude for.
    Folder,
    /// The exit code with which Claude failed. Its error is still on the screen.
    Failed,
    /// What a spare was started with, and when.
    Spare,
    /// The pane's name in its layout.
    LayoutName,
    /// The pane around which that layout was opened.
    LayoutMain,
    /// Set if the pane runs one of our monitors, and so holds nothing of the user's.
    LayoutView,
}

impl Mark {
    const ALL: [Self; 6] =
        [Self::Folder, Self::Failed, Self::Spare, Self::LayoutName, Self::LayoutMain, Self::LayoutView];

    pub(super) fn option(self) -> &'static str {
        match self {
            Self::Folder => "@claude_folder",
            Self::Failed => "@claude_failed",
            Self::Spare => "@claude_spare",
            Self::LayoutName => "@claude_layout_name",
            Self::LayoutMain => "@claude_layout_main",
            Self::LayoutView => "@claude_layout_view",
        }
    }

    pub fn set(self, server: &Server, pane: PaneId, value: &str) -> Result<()> {
        server.run(&self.script(pane, value)).map(drop)
    }

    pub fn unset(self, server: &Server, pane: PaneId) -> Result<()> {
        server.run(&Script::of(["set", "-put", &pane.to_string(), self.option()])).map(drop)
    }

    pub(super) fn script(self, pane: PaneId, value: &str) -> Script {
        Script::of(["set", "-pt", &pane.to_string(), self.option(), value])
    }
}

impl PaneInfo {
    pub fn mark(&self, mark: Mark) -> Option<&str> {
        Some(self.marks[mark as usize].as_str()).filter(|value| !value.is_empty())
    }

    pub fn has_failed(&self) -> bool {
        self.mark(Mark::Failed).is_some()
    }

    pub fn layout_main(&self) -> Option<PaneId> {
        self.mark(Mark::LayoutMain)?.parse().ok()
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.session, self.window_index)
    }
}

impl Server {
    /// Every pane, in tmux's order. A pane of a linked window is listed once for each link.
    pub fn panes(&self) -> Result<Vec<PaneInfo>> {
        self.list_panes(&["list-panes", "-a"])
    }

    /// Every pane whose program still runs. A server that is not running has none.
    pub fn running_panes(&self) -> Vec<PaneInfo> {
        self.panes().unwrap_or_default().into_iter().filter(|pane| !pane.is_dead).collect()
    }

    /// The panes that have this mark. It costs tmux much less than [`Self::panes`].
    pub fn panes_with(&self, mark: Mark) -> Vec<PaneId> {
        let ids = self.matching("list-panes", "#{pane_id}", &var(mark.option())).unwrap_or_default();
        ids.iter().filter_map(|id| id.parse().ok()).collect()
    }

    /// The panes of the window that holds this one.
    pub fn window_panes(&self, pane: PaneId) -> Result<Vec<PaneInfo>> {
        self.list_panes(&["list-panes", "-t", &pane.to_string()])
    }

    pub fn pane(&self, id: PaneId) -> Result<PaneInfo> {
        let found = self.window_panes(id)?.into_iter().find(|pane| pane.id == id);
        found.with_context(|| format!("tmux has no pane {id}"))
    }

    /// The panes of this pane's window: the active one first, then the one that was active before it.
    pub fn panes_by_last_use(&self, pane: PaneId) -> Result<Vec<PaneId>> {
        let mut panes = self.window_panes(pane)?;
        panes.sort_by_key(|pane| (pane.is_active, pane.was_active_last, pane.id));
        Ok(panes.iter().rev().map(|pane| pane.id).collect())
    }

    fn list_panes(&self, command: &[&str]) -> Result<Vec<PaneInfo>> {
        const FACTS: [&str; 9] = [
            "#{pane_id}",
            "#{pane_pid}",
            "#{pane_tty}",
            "#{session_id}",
            "#{session_name}",
            "#{window_index}",
            "#{window_name}",
            "#{pane_index}",
            "#{pane_current_path}",
        ];
        const FLAGS: &str = "#{?pane_dead,d,}#{?pane_active,a,}#{?pane_last,l,}#{?automatic-rename,,n}";
        let marks = Mark::ALL.map(|mark| var(mark.option()));
        let mut formats = FACTS.into_iter().chain([FLAGS]).chain(marks.iter().map(String::as_str));
        let fields: [&str; FACTS.len() + 1 + Mark::ALL.len()] =
            std::array::from_fn(|_| formats.next().unwrap_or_default());
        let panes = self.list(command, fields)?.into_iter().filter_map(|row| {
            let [
                id,
                pid,
                tty,
                session_id,
                session,
                window_index,
                window_name,
                index,
                folder,
                flags,
                marks @ ..,
            ] = row;
            Some(PaneInfo {
                id: id.parse().ok()?,
                pid: pid.parse().unwrap_or(0),
                tty,
                session_id,
                place: Place { session, window_index, window_name },
                index,
                folder: folder.into(),
                is_dead: flags.contains('d'),
                has_named_window: flags.contains('n'),
                is_active: flags.contains('a'),
                was_active_last: flags.contains('l'),
                marks,
            })
        });
        Ok(panes.collect())
    }
}
