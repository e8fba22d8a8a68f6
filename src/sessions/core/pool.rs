//! The warm pool: Claudes that were started ahead of time, in a tmux session of their own.
//!
//! A running Claude cannot change its folder, arguments or environment, so a spare serves only a `new` that would
//! start the very same thing.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;

use crate::agent::claude::{discovery, settings};
use crate::badge::Pane;
use crate::sessions::core::launch::{Launch, LaunchSpec, PreparedServer, ready};
use crate::sessions::core::{config, project};
use crate::state::Millis;
use crate::system;
use crate::tmux::states::SPARES;
use crate::tmux::workspace::windows::{self, Destination};
use crate::tmux::workspace::{Mark, PaneInfo};
use crate::tmux::{PaneId, Server};

/// After this long a spare is ended: what it has read of the project may be out of date, and it holds memory.
const LIFETIME: Millis = 30 * 60 * 1000;
/// A starting Claude keeps a core busy, so a spare waits until the session that the user asked for has started.
const START_DELAY: Duration = Duration::from_secs(1);
const LARGEST_SIZE: usize = 16;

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
        if size <= LARGEST_SIZE {
            Ok(Size(size))
        } else {
            Err(format!("the pool's size is at most {LARGEST_SIZE}"))
        }
    }
}

pub struct Spare {
    pub id: PaneId,
    pub folder: String,
    fingerprint: u64,
    started: Millis,
    has_failed: bool,
}

pub fn size() -> Result<usize> {
    Ok(config::section::<Settings>("pool")?.size.0)
}

/// A spare that is just what the spec would start.
pub fn take(prepared: &PreparedServer, launch: &Launch, spec: &LaunchSpec) -> Option<PaneId> {
    if !launch.can_use_spare() {
        return None;
    }
    let wanted = fingerprint(spec);
    let is_fit =
        |spare: &Spare| spare.fingerprint == wanted && spare.is_fresh() && spare.is_ready(&prepared.server);
    spares(&prepared.server).into_iter().find(is_fit).map(|spare| spare.id)
}

/// Leaves one spare for the next `new` like this one.
pub fn refill(prepared: &PreparedServer, launch: &Launch, spec: &LaunchSpec) -> Result<()> {
    if launch.can_use_spare() { fill(prepared, launch, spec, 1) } else { Ok(()) }
}

/// Ends the spares that are too old, and returns the time until the next one is.
pub fn expire(server: &Server) -> Option<Duration> {
    let (fresh, stale): (Vec<_>, Vec<_>) = spares(server).into_iter().partition(Spare::is_fresh);
    stale.iter().for_each(|spare| windows::close(server, spare.id));
    fresh.first().map(|spare| Duration::from_millis((spare.started + LIFETIME).saturating_sub(now())))
}

/// Starts spares until `wanted` of them match the spec, and ends others to keep the pool within its size.
pub fn fill(prepared: &PreparedServer, launch: &Launch, spec: &LaunchSpec, wanted: usize) -> Result<()> {
    let server = &prepared.server;
    let size = size()?;
    let fingerprint = fingerprint(spec);
    let (alike, others): (Vec<_>, Vec<_>) = spares(server)
        .into_iter()
        .partition(|spare| spare.fingerprint == fingerprint && spare.is_fresh() && spare.is_usable(server));
    let kept = alike.len().max(wanted).min(size);
    let (outdated, others): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|spare| spare.folder == spec.folder);
    let mut spec = spec.clone();
    spec.delay = START_DELAY;
    for _ in alike.len()..kept {
        let pane = prepared.open(&Destination::named(server, SPARES), launch.window_name(), &spec)?;
        Mark::Spare.set(server, pane.id, &format!("{fingerprint} {}", now()))?;
    }
    let surplus = alike.iter().skip(kept).chain(&outdated).chain(others.iter().rev().skip(size - kept));
    surplus.for_each(|spare| windows::close(server, spare.id));
    Ok(())
}

/// Differs if anything does that a Claude started from this spec would have read.
fn fingerprint(spec: &LaunchSpec) -> u64 {
    let mut hasher = DefaultHasher::new();
    spec.hash(&mut hasher);
    let folder = Path::new(&spec.folder);
    project::branch_of(folder).hash(&mut hasher);
    for file in settings::read_at_start(folder).into_iter().chain([spec.program.clone()]) {
        file.metadata().and_then(|file| file.modified()).ok().hash(&mut hasher);
    }
    hasher.finish()
}

/// On the clock that does not step.
fn now() -> Millis {
    system::moment().0 as Millis
}

/// Oldest first.
pub fn spares(server: &Server) -> Vec<Spare> {
    let spare = |pane: PaneInfo| {
        let (fingerprint, started) = pane.mark(Mark::Spare)?.split_once(' ')?;
        Some(Spare {
            id: pane.id,
            folder: pane.mark(Mark::Folder)?.into(),
            fingerprint: fingerprint.parse().ok()?,
            started: started.parse().ok()?,
            has_failed: pane.has_failed(),
        })
    };
    let mut spares: Vec<Spare> = server
        .running_panes()
        .into_iter()
        .filter(|pane| pane.place.session == SPARES)
        .filter_map(spare)
        .collect();
    spares.sort_by_key(|spare| spare.started);
    spares
}

impl Spare {
    fn is_fresh(&self) -> bool {
        !self.has_failed && (self.started..self.started + LIFETIME).contains(&now())
    }

    pub fn is_ready(&self, server: &Server) -> bool {
        Pane::find(server, &self.id.to_string()).is_ok_and(|pane| ready::is_ready(&pane))
    }

    /// A spare that is stuck at the trust dialog would repeat a question that the user may have answered since.
    fn is_usable(&self, server: &Server) -> bool {
        self.is_ready(server)
            || server.text_of(self.id).is_ok_and(|screen| !discovery::shows_first_dialog(&screen))
    }
}
