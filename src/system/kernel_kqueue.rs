//! Waiting for files and processes, with kqueue.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use nix::sys::event::{EvFlags, EventFilter, FilterFlag, KEvent, Kqueue};
use nix::sys::time::TimeSpec;

/// Watching the same file or process twice gives the same watch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Watch {
    Path { device: u64, inode: u64 },
    Exit(u32),
}

#[derive(Default)]
pub struct Kernel {
    queue: Option<Kqueue>,
    /// A file's watch lasts as long as its descriptor.
    files: HashMap<Watch, File>,
}

impl Kernel {
    /// Fires when a file is written, or a folder gains or loses an entry, and when either is moved or removed.
    pub fn watch_path(&mut self, path: &Path, _is_folder: bool) -> io::Result<Watch> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        let watch = Watch::Path { device: metadata.dev(), inode: metadata.ino() };
        if !self.files.contains_key(&watch) {
            let changes = FilterFlag::NOTE_WRITE | FilterFlag::NOTE_DELETE | FilterFlag::NOTE_RENAME;
            self.add(file.as_raw_fd() as usize, EventFilter::EVFILT_VNODE, changes)?;
            self.files.insert(watch, file);
        }
        Ok(watch)
    }

    pub fn watch_exit(&mut self, pid: u32) -> io::Result<Watch> {
        self.add(pid as usize, EventFilter::EVFILT_PROC, FilterFlag::NOTE_EXIT)?;
        Ok(Watch::Exit(pid))
    }

    /// A process's watch goes by itself, when the process ends.
    pub fn remove(&mut self, watch: Watch) {
        self.files.remove(&watch);
    }

    /// The watches that fired, or `None` if the kernel lost count of them.
    pub fn wait(&mut self, inputs: &[BorrowedFd], timeout: Option<Duration>) -> Option<Vec<Watch>> {
        for input in inputs {
            self.add(input.as_raw_fd() as usize, EventFilter::EVFILT_READ, FilterFlag::empty()).ok()?;
        }
        let timeout = timeout.map(|span| *TimeSpec::from_duration(span).as_ref());
        let mut events =
            [KEvent::new(0, EventFilter::EVFILT_READ, EvFlags::empty(), FilterFlag::empty(), 0, 0); 64];
        let count = self.queue().ok()?.kevent(&[], &mut events, timeout).unwrap_or(0);
        let watch_of = |event: &KEvent| match event.filter().ok()? {
            EventFilter::EVFILT_PROC => Some(Watch::Exit(event.ident() as u32)),
            _ => {
                self.files.iter().find(|(_, file)| file.as_raw_fd() as usize == event.ident()).map(|it| *it.0)
            }
        };
        Some(events[..count].iter().filter_map(watch_of).collect())
    }

    fn add(&mut self, source: usize, filter: EventFilter, notes: FilterFlag) -> io::Result<()> {
        let change = KEvent::new(source, filter, EvFlags::EV_ADD | EvFlags::EV_CLEAR, notes, 0, 0);
        self.queue()?.kevent(&[change], &mut [], None)?;
        Ok(())
    }

    fn queue(&mut self) -> io::Result<&Kqueue> {
        let queue = self.queue.take().map_or_else(Kqueue::new, Ok)?;
        Ok(self.queue.insert(queue))
    }
}
