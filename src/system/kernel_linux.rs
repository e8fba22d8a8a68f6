//! Waiting for files and processes, with inotify and pidfds.

use std::collections::HashMap;
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::path::Path;
use std::time::Duration;
use std::{io, iter};

use nix::libc;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::inotify::{AddWatchFlags, InitFlags, Inotify, WatchDescriptor};

/// Watching the same file or process twice gives the same watch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Watch {
    Path(WatchDescriptor),
    Exit(u32),
}

#[derive(Default)]
pub struct Kernel {
    /// Made on first use, because a user may have only 128 of them.
    inotify: Option<Inotify>,
    pidfds: HashMap<u32, OwnedFd>,
}

impl Kernel {
    /// Fires when a file is written, or a folder gains or loses an entry, and when either is moved or removed.
    /// For a terminal, it fires when its program reads a key.
    pub fn watch_path(&mut self, path: &Path, is_folder: bool) -> io::Result<Watch> {
        let inotify = match &self.inotify {
            Some(inotify) => inotify,
            None => self.inotify.insert(Inotify::init(InitFlags::IN_CLOEXEC | InitFlags::IN_NONBLOCK)?),
        };
        let changes = if is_folder {
            AddWatchFlags::IN_CREATE | AddWatchFlags::IN_DELETE | AddWatchFlags::IN_MOVE
        } else if path.starts_with("/dev/pts") {
            AddWatchFlags::IN_ACCESS
        } else {
            AddWatchFlags::IN_MODIFY | AddWatchFlags::IN_ATTRIB
        };
        Ok(Watch::Path(inotify.add_watch(path, changes | AddWatchFlags::IN_MOVE_SELF)?))
    }

    /// Fails before Linux 5.3, which has no pidfds.
    pub fn watch_exit(&mut self, pid: u32) -> io::Result<Watch> {
        // SAFETY: pidfd_open takes no pointers, and returns a descriptor that nobody else owns.
        let pidfd = unsafe {
            match libc::syscall(libc::SYS_pidfd_open, pid, 0) {
                ..0 => return Err(io::Error::last_os_error()),
                fd => OwnedFd::from_raw_fd(fd as RawFd),
            }
        };
        self.pidfds.entry(pid).or_insert(pidfd);
        Ok(Watch::Exit(pid))
    }

    pub fn remove(&mut self, watch: Watch) {
        match (watch, &self.inotify) {
            (Watch::Path(descriptor), Some(inotify)) => drop(inotify.rm_watch(descriptor)),
            (Watch::Path(_), None) => {}
            (Watch::Exit(pid), _) => drop(self.pidfds.remove(&pid)),
        }
    }

    /// The watches that fired, or `None` if the kernel lost count of them.
    pub fn wait(&mut self, inputs: &[BorrowedFd], timeout: Option<Duration>) -> Option<Vec<Watch>> {
        let others = self.inotify.as_ref().map(AsFd::as_fd).into_iter().chain(inputs.iter().copied());
        let sources = self.pidfds.values().map(AsFd::as_fd).chain(others);
        let mut fds: Vec<PollFd> = sources.map(|fd| PollFd::new(fd, PollFlags::POLLIN)).collect();
        let timeout = timeout.map_or(PollTimeout::NONE, |span| span.try_into().unwrap_or(PollTimeout::MAX));
        let _ = poll(&mut fds, timeout);

        let ended = self.pidfds.keys().zip(&fds).filter(|(_, fd)| fd.any() == Some(true));
        let mut fired: Vec<Watch> = ended.map(|(pid, _)| Watch::Exit(*pid)).collect();
        for event in iter::from_fn(|| self.inotify.as_ref()?.read_events().ok()).flatten() {
            if event.mask.contains(AddWatchFlags::IN_Q_OVERFLOW) {
                return None;
            }
            fired.push(Watch::Path(event.wd));
        }
        Some(fired)
    }
}
