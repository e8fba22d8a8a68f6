//! Sleeping on kqueue.

use std::fs::File;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::path::Path;
use std::time::Duration;

use nix::errno::Errno;
use nix::sys::event::{EvFlags, EventFilter, FilterFlag, KEvent, Kqueue};
use nix::sys::time::TimeSpec;

use crate::state::Millis;

/// Sleeps until a file changes, one of some processes ends, a descriptor has input, or time is up.
pub struct Sleeper {
    /// `None` once a process has ended.
    queue: Option<Kqueue>,
    /// A watch lasts as long as its descriptor.
    watched: Vec<File>,
}

impl Sleeper {
    pub fn new(pids: &[u32]) -> Self {
        let mut sleeper = Self { queue: Kqueue::new().ok(), watched: Vec::new() };
        if !pids.iter().all(|&pid| sleeper.add(pid as usize, EventFilter::EVFILT_PROC, FilterFlag::NOTE_EXIT))
        {
            sleeper.queue = None;
        }
        sleeper
    }

    /// Watches a file during the next sleep, or its folder while it is missing. Call it before looking at the file.
    /// False if the kernel refuses.
    pub fn watch(&mut self, path: &Path) -> bool {
        self.watch_existing(path) || {
            let watches_folder = path.parent().is_some_and(|folder| self.watch_existing(folder));
            self.watch_existing(path) || watches_folder
        }
    }

    /// False once one of the processes has ended.
    pub fn sleep(&mut self, input: Option<BorrowedFd>, longest: Option<Millis>) -> bool {
        if let Some(input) = input {
            self.add(input.as_raw_fd() as usize, EventFilter::EVFILT_READ, FilterFlag::empty());
        }
        let _watched = std::mem::take(&mut self.watched);
        let Some(queue) = &self.queue else { return false };
        let timeout = longest.map(|span| *TimeSpec::from_duration(Duration::from_millis(span)).as_ref());
        let mut events =
            [KEvent::new(0, EventFilter::EVFILT_READ, EvFlags::empty(), FilterFlag::empty(), 0, 0); 8];
        match queue.kevent(&[], &mut events, timeout) {
            Ok(count) => events[..count].iter().all(|event| event.filter() != Ok(EventFilter::EVFILT_PROC)),
            Err(error) => error == Errno::EINTR,
        }
    }

    fn watch_existing(&mut self, path: &Path) -> bool {
        let Ok(file) = File::open(path) else { return false };
        let fd = file.as_raw_fd();
        self.watched.push(file);
        let changes = FilterFlag::NOTE_WRITE | FilterFlag::NOTE_DELETE | FilterFlag::NOTE_RENAME;
        self.add(fd as usize, EventFilter::EVFILT_VNODE, changes)
    }

    fn add(&self, source: usize, filter: EventFilter, notes: FilterFlag) -> bool {
        let change = KEvent::new(source, filter, EvFlags::EV_ADD | EvFlags::EV_CLEAR, notes, 0, 0);
        self.queue.as_ref().is_some_and(|queue| queue.kevent(&[change], &mut [], None).is_ok())
    }
}
