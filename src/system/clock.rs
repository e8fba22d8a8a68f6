//! The two clocks: the wall clock, which can step, and the one that counts from boot, which cannot.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use nix::time::ClockId;

use crate::state::{Clock, Millis, Moment};

/// Both keep counting while the machine sleeps.
#[cfg(target_os = "linux")]
const SINCE_BOOT: ClockId = ClockId::CLOCK_BOOTTIME;
#[cfg(not(target_os = "linux"))]
const SINCE_BOOT: ClockId = ClockId::CLOCK_MONOTONIC;

/// The wall clock, for showing and storing. Measure spans with [`moment`] or `Instant`.
pub fn now() -> Millis {
    since_epoch().as_millis() as Millis
}

pub fn moment() -> Moment {
    Moment(since_boot().as_millis() as i64)
}

/// What converts between the two, as they stand now.
pub fn clock() -> Clock {
    Clock { booted: since_epoch().saturating_sub(since_boot()).as_millis() as Millis }
}

fn since_epoch() -> Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}

fn since_boot() -> Duration {
    SINCE_BOOT.now().map(Duration::from).unwrap_or_default()
}
