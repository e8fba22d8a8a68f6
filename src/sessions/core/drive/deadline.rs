//! Keeping to a command's `--timeout`.

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

/// Even the shortest timeout leaves this long for work that does not have to wait for anything.
const SHORTEST_RUN: Duration = Duration::from_millis(700);

/// The moment at which a command's `--timeout` runs out, if it has one.
#[derive(Clone, Copy, Default)]
pub struct Deadline(Option<Instant>);

impl Deadline {
    pub fn after(timeout: Option<Duration>) -> Self {
        Self(timeout.and_then(|timeout| Instant::now().checked_add(timeout)))
    }

    pub fn extended(self, more: Duration) -> Self {
        Self(self.0.and_then(|deadline| deadline.checked_add(more)))
    }

    pub fn left(self) -> Option<Duration> {
        self.0.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    pub fn has_passed(self) -> bool {
        self.left() == Some(Duration::ZERO)
    }

    /// For work that can block and knows no deadline. `None` if the deadline comes first, and the work is abandoned.
    pub fn run<T: Send + 'static>(self, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        let Some(left) = self.left() else { return Some(work()) };
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send(work()));
        receiver.recv_timeout(left.max(SHORTEST_RUN)).ok()
    }

    /// The span, or the time that is left if that is less.
    pub fn limit(self, span: Duration) -> Duration {
        self.left().map_or(span, |left| left.min(span))
    }
}
