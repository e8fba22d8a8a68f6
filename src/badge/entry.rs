//! Every session of a tmux server, with the pane and window that show it.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::detail::Detail;
use super::pane::Pane;
use super::placement::{self, Place};
use super::record::Record;
use super::registry::Registry;
use crate::agent::Mode;
use crate::state::{Activity, Badge, Millis, Reason, Verdict};
use crate::text;
use crate::tmux::states::{PANE_STATUS, SPARES};
use crate::tmux::{Server, format};

#[derive(Clone, Debug)]
pub struct Entry {
    /// `None` for a session that no pane shows.
    pub window: Option<Window>,
    pub verdict: Verdict,
    /// `None` if someone set the pane's option by hand.
    pub record: Option<Record>,
}

/// A pane, and the window that it is in.
#[derive(Clone, Debug)]
pub struct Window {
    pub pane: Pane,
    pub tmux_session: String,
    pub index: String,
    pub name: String,
}

impl Entry {
    pub fn pane(&self) -> Option<&Pane> {
        self.window.as_ref().map(|window| &window.pane)
    }

    /// The badge's name, or `idle`.
    pub fn state(&self) -> &'static str {
        Badge::name_or_idle(self.verdict.badge())
    }

    /// Whether nothing more happens until the user comes, or there is an answer that they have not seen.
    pub fn needs_you(&self) -> bool {
        self.verdict.state_for_user().is_some_and(Badge::needs_you)
    }

    pub fn cwd(&self) -> Option<&Path> {
        self.record.as_ref()?.conversation.cwd.as_deref()
    }

    pub fn since(&self) -> Option<Millis> {
        self.record.as_ref().map(|record| record.since)
    }

    pub fn age(&self, now: Millis) -> String {
        self.since().map(|since| text::age(now.saturating_sub(since) / 1000)).unwrap_or_default()
    }

    /// What `-t` takes for it: its pane, or else its background job's id or its process id.
    pub fn target(&self) -> String {
        match (self.pane(), &self.record) {
            (Some(pane), _) => pane.id.to_string(),
            (None, Some(record)) => match record.background_session() {
                Some(job) => job.id.clone(),
                None => format!("pid{}", record.owner.process.pid),
            },
            (None, None) => String::new(),
        }
    }

    /// Such as `work:2 api` or `background`.
    pub fn place(&self) -> String {
        match (&self.window, self.record.as_ref().and_then(Record::mode)) {
            (Some(window), _) => {
                let host = self.record.as_ref().and_then(Record::host).map(|host| format!(" on {host}"));
                format!(
                    "{}:{} {}{}",
                    window.tmux_session,
                    window.index,
                    window.name,
                    host.unwrap_or_default()
                )
            }
            (None, Some(Mode::Background)) => "background".into(),
            (None, Some(Mode::Headless)) => "headless".into(),
            (None, _) => "popup".into(),
        }
    }

    /// The name that the user or the agent has given to the session.
    pub fn name(&self) -> Option<String> {
        let owner = &self.record.as_ref()?.owner;
        owner.adapter()?.session_name(owner.process)
    }

    pub fn detail(&self) -> Detail<'_> {
        self.record.as_ref().map(Record::detail).unwrap_or_default()
    }
}

/// In tmux's order, and then the sessions that no pane shows. A pane of a linked window is listed once.
pub fn list(server: &Server) -> Result<Vec<Entry>> {
    let state = format::var(PANE_STATUS);
    let fields = ["#{pid}", "#{pane_id}", &state, "#{session_name}", "#{window_index}", "#{window_name}"];
    let rows = server.list(&["list-panes", "-a"], fields)?;
    let Some(server_pid) = rows.first().and_then(|[pid, ..]| pid.parse().ok()) else { return Ok(Vec::new()) };
    let mut claimants = placement::by_place(Registry::new(server, server_pid).records(), Record::facts);
    let mut entries = Vec::new();
    let mut listed = HashSet::new();
    for [_, id, badge, tmux_session, index, name] in rows {
        let Ok(id) = id.parse() else { continue };
        if tmux_session == SPARES || !listed.insert(id) {
            continue;
        }
        let window =
            Window { pane: Pane { server: server.clone(), server_pid, id }, tmux_session, index, name };
        match (claimants.remove(&Place::Pane(id)), badge.parse()) {
            (Some(records), _) => entries.extend(entries_in(Place::Pane(id), Some(&window), records)),
            (None, Ok(badge)) => {
                let verdict = Verdict {
                    reason: Reason::SetByScript(Some(badge)),
                    awaits_look: true,
                    ..Verdict::default()
                };
                entries.push(Entry { window: Some(window), verdict, record: None });
            }
            (None, Err(_)) => {}
        }
    }
    entries.extend(entries_in(Place::Paneless, None, claimants.remove(&Place::Paneless).unwrap_or_default()));
    Ok(entries)
}

/// Most urgent first, and within a state the one that has waited longest.
pub fn by_urgency(server: &Server) -> Result<Vec<Entry>> {
    let mut entries = list(server)?;
    entries.sort_unstable_by_key(|entry| {
        (entry.verdict.urgency(), entry.since(), entry.pane().map(|pane| pane.id))
    });
    Ok(entries)
}

fn entries_in(place: Place, window: Option<&Window>, records: Vec<Record>) -> Vec<Entry> {
    let mut shown = placement::shown_in(place, records, Record::facts);
    // Its conversation is listed in its stead.
    shown.retain(|record| record.session.activity() != Some(Activity::Parked));
    let entry =
        |record: Record| Entry { window: window.cloned(), verdict: record.verdict, record: Some(record) };
    shown.into_iter().map(entry).collect()
}
