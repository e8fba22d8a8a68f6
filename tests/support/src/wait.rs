//! Waiting for a condition instead of sleeping.

use std::fmt::Debug;
use std::thread::sleep;
use std::time::{Duration, Instant};

/// Long enough for a loaded machine. Only a failing test waits it out.
pub const PATIENCE: Duration = Duration::from_secs(45);

/// Returns the first value of `look` that `accept` takes.
#[track_caller]
pub fn wait_for<T: Debug>(what: &str, look: impl FnMut() -> T, accept: impl FnMut(&T) -> bool) -> T {
    wait_within(PATIENCE, what, look, accept)
}

#[track_caller]
pub fn wait_for_eq<T: Debug + PartialEq<E>, E: Debug>(what: &str, look: impl FnMut() -> T, expected: E) {
    wait_for(&format!("{what} to be {expected:?}"), look, |seen| *seen == expected);
}

#[track_caller]
pub fn wait_for_some<T: Debug>(what: &str, look: impl FnMut() -> Option<T>) -> T {
    wait_for(what, look, Option::is_some).unwrap()
}

/// [`wait_for`] with a deadline of your own.
#[track_caller]
pub fn wait_within<T: Debug>(
    limit: Duration,
    what: &str,
    mut look: impl FnMut() -> T,
    mut accept: impl FnMut(&T) -> bool,
) -> T {
    let start = Instant::now();
    loop {
        let overdue = start.elapsed() > limit;
        let seen = look();
        if accept(&seen) {
            return seen;
        }
        assert!(!overdue, "waited {limit:?} for {what}; last saw:\n{}", readable(&seen));
        // Each look usually costs a process, so a long wait slows down.
        sleep((start.elapsed() / 8).clamp(Duration::from_millis(5), Duration::from_millis(200)));
    }
}

/// Asserts that `look` gives `expected` throughout `period`: the way to show that nothing happens.
#[track_caller]
pub fn stays<T: Debug + PartialEq<E>, E: Debug>(
    period: Duration,
    what: &str,
    mut look: impl FnMut() -> T,
    expected: E,
) {
    let start = Instant::now();
    loop {
        let over = start.elapsed() > period;
        let seen = look();
        assert!(seen == expected, "{what} did not stay {expected:?}; saw:\n{}", readable(&seen));
        if over {
            return;
        }
        sleep(period / 10);
    }
}

/// A screen is best read as lines.
fn readable(seen: &impl Debug) -> String {
    format!("{seen:?}").replace("\\n", "\n")
}
