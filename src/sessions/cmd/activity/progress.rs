//! A line on the terminal that shows a long scan moving, and goes away after it.

use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

const QUIET_START: Duration = Duration::from_millis(400);
const INTERVAL: Duration = Duration::from_millis(100);

pub struct Progress(Option<Mutex<State>>);

struct State {
    due: Instant,
    is_drawn: bool,
    projects: usize,
    projects_done: usize,
    bytes: u64,
}

impl Progress {
    pub fn new(wanted: bool) -> Progress {
        let due = Instant::now() + QUIET_START;
        let state = State { due, is_drawn: false, projects: 0, projects_done: 0, bytes: 0 };
        Progress((wanted && io::stderr().is_terminal()).then(|| Mutex::new(state)))
    }

    pub fn start(&self, projects: usize) {
        self.update(|state| (state.projects, state.projects_done) = (projects, 0));
    }

    pub fn finish_project(&self) {
        self.update(|state| state.projects_done += 1);
    }

    pub fn finish_file(&self, bytes: u64) {
        self.update(|state| state.bytes += bytes);
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        let Some(mut state) = self.0.as_ref().and_then(|state| state.lock().ok()) else { return };
        change(&mut state);
        if Instant::now() >= state.due {
            (state.due, state.is_drawn) = (Instant::now() + INTERVAL, true);
            let State { projects, projects_done, bytes, .. } = *state;
            let megabytes = bytes / 1_000_000;
            let _ = write!(
                io::stderr(),
                "\rReading: {megabytes} MB, {projects_done} of {projects} projects\x1b[K"
            );
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.0.as_ref().and_then(|state| state.lock().ok()).is_some_and(|state| state.is_drawn) {
            let _ = write!(io::stderr(), "\r\x1b[K");
        }
    }
}
