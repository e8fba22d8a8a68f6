//! Every pane of a server that has a badge or a Claude.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::{Detail, Pane, Record, folder, store};
use crate::state::{Badge, Millis};
use crate::text;
use crate::tmux::states::PANE_STATUS;
use crate::tmux::{Server, format};

/// The tmux session that holds the warm pool of `claude-sessions`. Its panes are never listed.
pub const SPARES: &str = "_claude-spares";

#[derive(Clone, Debug)]
pub struct Entry {
    pub pane: Pane,
    /// What tmux shows.
    pub badge: Option<Badge>,
    pub tmux_session: String,
    pub window_index: String,
    pub window_name: String,
    /// `None` if someone set the pane's option by hand.
    pub record: Option<Record>,
}

impl Entry {
    /// The badge's name, or `idle`.
    pub fn state(&self) -> &'static str {
        self.badge.map_or("idle", Badge::name)
    }

    pub fn cwd(&self) -> Option<&Path> {
        self.record.as_ref()?.cwd.as_deref()
    }

    pub fn since(&self) -> Option<Millis> {
        self.record.as_ref().map(|record| record.since)
    }

    pub fn age(&self, now: Millis) -> String {
        self.since().map(|since| text::age(now.saturating_sub(since) / 1000)).unwrap_or_default()
    }

    /// Such as `work:2 api`.
    pub fn place(&self) -> String {
        format!("{}:{} {}", self.tmux_session, self.window_index, self.window_name)
    }

    pub fn detail(&self) -> Detail<'_> {
        self.record.as_ref().map(Record::detail).unwrap_or_default()
    }
}

/// In tmux's order. A pane of a linked window is listed once.
pub fn list(server: &Server) -> Result<Vec<Entry>> {
    let state = format::var(PANE_STATUS);
    let fields = ["#{pid}", "#{pane_id}", &state, "#{session_name}", "#{window_index}", "#{window_name}"];
    let rows = server.list(&["list-panes", "-a"], fields)?;
    let folder = folder(server).ok();
    let mut listed = HashSet::new();
    let entry = |[pid, id, badge, tmux_session, window_index, window_name]: [String; 6]| {
        let pane = Pane { server: server.clone(), server_pid: pid.parse().ok()?, id: id.parse().ok()? };
        let badge = badge.parse().ok();
        let record = folder.as_ref().and_then(|folder| store::read(&folder.join(pane.file_name())));
        let is_listed =
            (badge.is_some() || record.is_some()) && tmux_session != SPARES && listed.insert(pane.id);
        is_listed.then_some(Entry { pane, badge, tmux_session, window_index, window_name, record })
    };
    Ok(rows.into_iter().filter_map(entry).collect())
}
