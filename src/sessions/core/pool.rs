//! The warm pool: Claudes that were started ahead of time, in a tmux session of their own.
//!
//! A running Claude cannot change its folder, arguments or environment, so a spare serves only a `new` that would
//! start the very same thing.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;

use crate::agent::claude;
use crate::badge::{Pane, SPARES};
use crate::sessions::core::config;
use crate::sessions::core::launch::{Launch, LaunchSpec, PreparedServer, ready};
use crate::state::Millis;
use crate::system;
use crate::tmux::workspace::windows::{self, Destination};
use crate::tmux::workspace::{Mark, PaneInfo};
use crate::tmux::{PaneId, Server};

/// An older spare has a stale idea of the project, and holds its memory for nothing.
const LIFE: Millis = 30 * 60 * 1000;
/// A Claude that starts keeps a core busy, and the session that the user waits for comes first.
const HEAD_START: Duration = Duration::from_secs(1);
const LARGEST_SIZE: usize = 16;

/// What Claude Code reads once, as it starts: in the project, and in its config folder.
const READ_AT_START: [&str; 8] = [
    "CLAUDE.md",
    "CLAUDE.local.md",
    "AGENTS.md",
    ".mcp.json",
    ".git/HEAD",
    ".claude/settings.json",
    ".claude/settings.local.json",
    "settings.json",
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    size: Size,
}

#[derive(Default, Deserialize)]
#[serde(try_from = "usize")]
struct Size(usize);

impl TryFrom<usize> for Size {
    type Error = String;

    fn try_from(size: usize) -> Result<Self, String> {
        (size <= LARGEST_SIZE)
            .then_some(Size(size))
            .ok_or(format!("the pool's size is at most {LARGEST_SIZE}"))
    }
}

pub struct Spare {
    pub id: PaneId,
    pub folder: String,
    fingerprint: u64,
    born: Millis,
    has_failed: bool,
}

pub fn size() -> Result<usize> {
    Ok(config::section::<Settings>("pool")?.size.0)
}

/// A spare that is just what the spec would start.
pub fn take(site: &PreparedServer, launch: &Launch, spec: &LaunchSpec) -> Option<PaneId> {
    if !is_poolable(launch) {
        return None;
    }
    let wanted = fingerprint(spec);
    let is_fit =
        |spare: &Spare| spare.fingerprint == wanted && spare.is_fresh() && spare.is_ready(&site.server);
    spares(&site.server).into_iter().find(is_fit).map(|spare| spare.id)
}

/// Leaves one spare for the next `new` like this one.
pub fn refill(site: &PreparedServer, launch: &Launch, spec: &LaunchSpec) -> Result<()> {
    if is_poolable(launch) { fill(site, launch, spec, 1) } else { Ok(()) }
}

/// Ends the spares that are too old, and says when the next will be.
pub fn expire(server: &Server) -> Option<Millis> {
    let (fresh, stale): (Vec<_>, Vec<_>) = spares(server).into_iter().partition(Spare::is_fresh);
    stale.iter().for_each(|spare| windows::close(server, spare.id));
    fresh.first().map(|spare| spare.born + LIFE)
}

pub fn fill(site: &PreparedServer, launch: &Launch, spec: &LaunchSpec, wanted: usize) -> Result<()> {
    let (server, size, fingerprint) = (&site.server, size()?, fingerprint(spec));
    let (alike, others): (Vec<_>, Vec<_>) = spares(server)
        .into_iter()
        .partition(|spare| spare.fingerprint == fingerprint && spare.is_fresh() && spare.is_sound(server));
    let kept = alike.len().max(wanted).min(size);
    let (outdated, others): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|spare| spare.folder == spec.folder);
    let spec = &LaunchSpec { delay: HEAD_START, ..spec.clone() };
    for _ in alike.len()..kept {
        let pane = site.open(&Destination::named(server, SPARES), launch.window_name(), spec)?;
        Mark::Spare.set(server, pane.id, &format!("{fingerprint} {}", system::now()))?;
    }
    let surplus = alike.iter().skip(kept).chain(&outdated).chain(others.iter().rev().skip(size - kept));
    surplus.for_each(|spare| windows::close(server, spare.id));
    Ok(())
}

fn is_poolable(launch: &Launch) -> bool {
    launch.options.suit_a_spare() && launch.resume.is_none() && launch.arguments.is_empty()
}

fn fingerprint(spec: &LaunchSpec) -> u64 {
    let mut hasher = DefaultHasher::new();
    spec.hash(&mut hasher);
    let folders = [Path::new(&spec.folder), &claude::config_dir()];
    let files = folders.iter().flat_map(|folder| READ_AT_START.map(|name| folder.join(name)));
    for file in files.chain([spec.program.clone()]) {
        file.metadata().and_then(|file| file.modified()).ok().hash(&mut hasher);
    }
    hasher.finish()
}

/// Oldest first.
pub fn spares(server: &Server) -> Vec<Spare> {
    let spare = |pane: PaneInfo| {
        let (fingerprint, born) = pane.mark(Mark::Spare)?.split_once(' ')?;
        let (fingerprint, born) = (fingerprint.parse().ok()?, born.parse().ok()?);
        Some(Spare {
            id: pane.id,
            folder: pane.mark(Mark::Folder)?.into(),
            fingerprint,
            born,
            has_failed: pane.has_failed(),
        })
    };
    let mut spares: Vec<Spare> = server
        .running_panes()
        .into_iter()
        .filter(|pane| pane.place.session == SPARES)
        .filter_map(spare)
        .collect();
    spares.sort_by_key(|spare| spare.born);
    spares
}

impl Spare {
    fn is_fresh(&self) -> bool {
        !self.has_failed && system::now() < self.born + LIFE
    }

    pub fn is_ready(&self, server: &Server) -> bool {
        Pane::find(server, &self.id.to_string()).is_ok_and(|pane| pane.record().is_some())
    }

    /// One that stalled on the trust dialog would ask again what the user has since answered.
    fn is_sound(&self, server: &Server) -> bool {
        self.is_ready(server) || server.text_of(self.id).is_ok_and(|screen| !ready::is_dialog(&screen))
    }
}
