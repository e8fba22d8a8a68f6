//! Bounds how often something that a pane's program can cause is done.

use std::time::Duration;

use crate::state::Moment;

#[derive(Default)]
pub(super) struct RateLimit {
    /// When all that was allowed so far would have been done, at the steady rate.
    caught_up: Moment,
}

impl RateLimit {
    /// Allows `burst` at once, and from then on one in each `interval`.
    pub fn allows(&mut self, now: Moment, interval: Duration, burst: u32) -> bool {
        let after_this = self.caught_up.max(now) + interval;
        let is_allowed = now.until(after_this) <= interval * burst;
        if is_allowed {
            self.caught_up = after_this;
        }
        is_allowed
    }
}
