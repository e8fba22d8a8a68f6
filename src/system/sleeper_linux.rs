//! Sleeping on inotify and pidfds.

use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::path::Path;

use nix::errno::Errno;
use nix::libc;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::inotify::{AddWatchFlags, InitFlags, Inotify, WatchDescriptor};

use super::process::Process;
use crate::state::Millis;

/// How often to look at a process on a kernel without pidfds, which came with Linux 5.3.
const WITHOUT_PIDFD: Millis = 1_000;

/// Sleeps until a file changes, one of some processes ends, a descriptor has input, or time is up.
#[derive(Default)]
pub struct Sleeper {
    inotify: Option<Inotify>,
    wanted: Vec<WatchDescriptor>,
    /// Watches that end with the next sleep, unless they are wanted again.
    expiring: Vec<WatchDescriptor>,
    pidfds: Vec<OwnedFd>,
    unwatched: Vec<u32>,
}

impl Sleeper {
    pub fn new(pids: &[u32]) -> Self {
        let mut sleeper = Self::default();
        for &pid in pids {
            // SAFETY: pidfd_open takes no pointers, and returns a descriptor that nobody else owns.
            match unsafe { libc::syscall(libc::SYS_pidfd_open, pid, 0) } {
                ..0 => sleeper.unwatched.push(pid),
                fd => sleeper.pidfds.push(unsafe { OwnedFd::from_raw_fd(fd as RawFd) }),
            }
        }
        sleeper
    }

    /// Watches a file during the next sleep, or its folder while it is missing. Call it before looking at the file.
    /// False if the kernel refuses.
    pub fn watch(&mut self, path: &Path) -> bool {
        let flags = InitFlags::IN_CLOEXEC | InitFlags::IN_NONBLOCK;
        self.inotify = self.inotify.take().or_else(|| Inotify::init(flags).ok());
        let (Some(inotify), Some(folder)) = (&self.inotify, path.parent()) else { return false };
        let changes = AddWatchFlags::IN_MODIFY | AddWatchFlags::IN_ATTRIB | AddWatchFlags::IN_MOVE_SELF;
        let watch = inotify.add_watch(path, changes).or_else(|_| {
            let arrivals =
                inotify.add_watch(folder, AddWatchFlags::IN_CREATE | AddWatchFlags::IN_MOVED_TO)?;
            self.expiring.push(arrivals);
            inotify.add_watch(path, changes).or(Ok::<_, Errno>(arrivals))
        });
        self.wanted.extend(watch);
        watch.is_ok()
    }

    /// False once one of the processes has ended.
    pub fn sleep(&mut self, input: Option<BorrowedFd>, longest: Option<Millis>) -> bool {
        if self.unwatched.iter().any(|&pid| Process::find(pid).is_none()) {
            return false;
        }
        let expired = self.expiring.iter().filter(|watch| !self.wanted.contains(watch));
        for (inotify, &watch) in self.inotify.iter().cycle().zip(expired) {
            let _ = inotify.rm_watch(watch);
        }
        self.expiring = std::mem::take(&mut self.wanted);
        let longest = longest.into_iter().chain(self.unwatched.first().map(|_| WITHOUT_PIDFD)).min();
        let timeout = longest.map_or(PollTimeout::NONE, |span| span.try_into().unwrap_or(PollTimeout::MAX));
        let sources =
            self.pidfds.iter().map(AsFd::as_fd).chain(self.inotify.as_ref().map(AsFd::as_fd)).chain(input);
        let mut fds: Vec<PollFd> = sources.map(|fd| PollFd::new(fd, PollFlags::POLLIN)).collect();
        let result = poll(&mut fds, timeout);
        while self.inotify.as_ref().is_some_and(|inotify| inotify.read_events().is_ok()) {}
        matches!(result, Ok(_) | Err(Errno::EINTR))
            && fds[..self.pidfds.len()].iter().all(|fd| fd.any() == Some(false))
    }
}
