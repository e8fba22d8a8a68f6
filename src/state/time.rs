//! Points in time. The reducer counts from the machine's boot, so that setting the clock changes no badge.

use std::ops::Add;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A time on the wall clock, in milliseconds from the Unix epoch.
pub type Millis = u64;

/// Milliseconds from the machine's boot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Moment(pub i64);

/// Converts between moments and the wall clock.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    pub booted: Millis,
}

impl Moment {
    /// Zero if `later` is not later.
    pub fn until(self, later: Self) -> Duration {
        Duration::from_millis(later.0.saturating_sub(self.0).max(0) as u64)
    }
}

impl Add<Duration> for Moment {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self(self.0.saturating_add(span.as_millis().try_into().unwrap_or(i64::MAX)))
    }
}

impl Clock {
    pub fn moment(self, time: Millis) -> Moment {
        Moment(i64::try_from(time).unwrap_or(i64::MAX) - self.booted as i64)
    }

    pub fn wall_time(self, moment: Moment) -> Millis {
        self.booted.saturating_add_signed(moment.0)
    }
}
