//! Sleeping for a command that follows a few files, until some processes end.

use std::os::fd::BorrowedFd;
use std::path::Path;
use std::time::Duration;

use super::poller::Poller;
use crate::state::Millis;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Processes,
    /// The files are numbered anew before each sleep.
    File(usize),
}

/// Sleeps until a file changes, one of some processes ends, a descriptor has input, or time is up.
pub struct Sleeper {
    poller: Poller<Source>,
    files: usize,
    files_in_last_sleep: usize,
}

impl Sleeper {
    pub fn new(pids: &[u32]) -> Self {
        let mut sleeper = Self { poller: Poller::default(), files: 0, files_in_last_sleep: 0 };
        sleeper.end_with(pids);
        sleeper
    }

    /// Replaces the processes whose end ends the sleep.
    pub fn end_with(&mut self, pids: &[u32]) {
        self.poller.watch(Source::Processes, &[], pids);
    }

    /// Watches a file during the next sleep, or its folder while it is missing. Call it before looking at the file.
    /// False if the kernel refuses.
    pub fn watch(&mut self, path: &Path) -> bool {
        self.files += 1;
        self.poller.watch(Source::File(self.files), &[path], &[])
    }

    /// False once one of the processes has ended.
    pub fn sleep(&mut self, input: Option<BorrowedFd>, longest: Option<Millis>) -> bool {
        for unwanted in self.files + 1..=self.files_in_last_sleep {
            self.poller.forget(Source::File(unwanted));
        }
        self.files_in_last_sleep = std::mem::take(&mut self.files);
        !self.poller.wait(input.as_slice(), longest.map(Duration::from_millis)).contains(&Source::Processes)
    }
}
