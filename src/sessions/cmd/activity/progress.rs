//! A line on the terminal that shows a long scan moving, and goes away after it.

use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

const FIRST_DELAY: Duration = Duration::from_millis(400);
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

pub struct ProgressLine(Option<Mutex<Counters>>);

struct Counters {
    next_draw: Instant,
    is_drawn: bool,
    bytes_read: u64,
    bytes_in_all: u64,
}

impl ProgressLine {
    pub fn new(wanted: bool) -> ProgressLine {
        let next_draw = Instant::now() + FIRST_DELAY;
        let counters = Counters { next_draw, is_drawn: false, bytes_read: 0, bytes_in_all: 0 };
        ProgressLine((wanted && io::stderr().is_terminal()).then(|| Mutex::new(counters)))
    }

    pub fn add_work(&self, bytes: u64) {
        self.update(|counters| counters.bytes_in_all += bytes);
    }

    pub fn finish_work(&self, bytes: u64) {
        self.update(|counters| counters.bytes_read += bytes);
    }

    fn update(&self, change: impl FnOnce(&mut Counters)) {
        let Some(mut counters) = self.0.as_ref().and_then(|counters| counters.lock().ok()) else { return };
        change(&mut counters);
        if Instant::now() >= counters.next_draw {
            counters.next_draw = Instant::now() + REDRAW_INTERVAL;
            counters.is_drawn = true;
            let [read, all] = [counters.bytes_read, counters.bytes_in_all].map(|bytes| bytes / 1_000_000);
            let _ = write!(io::stderr(), "\rReading: {read} of {all} MB\x1b[K");
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if self.0.as_ref().and_then(|counters| counters.lock().ok()).is_some_and(|counters| counters.is_drawn)
        {
            let _ = write!(io::stderr(), "\r\x1b[K");
        }
    }
}
