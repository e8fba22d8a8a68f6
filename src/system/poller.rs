//! Sleeping until a file changes or a process ends, and learning whom that concerns.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::io::ErrorKind;
use std::os::fd::BorrowedFd;
use std::path::Path;
use std::time::Duration;

use super::kernel::{Kernel, Watch};
use super::process::Process;

/// How often to look at a process that the kernel will not watch.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// Each key stands for something that depends on some files and processes. One kernel queue serves them all.
pub struct Poller<Key> {
    kernel: Kernel,
    watches: HashMap<Key, Vec<Watch>>,
    keys: HashMap<Watch, Vec<Key>>,
    polled: HashMap<Key, Vec<u32>>,
}

impl<Key: Copy + Eq + Hash> Default for Poller<Key> {
    fn default() -> Self {
        Self {
            kernel: Kernel::default(),
            watches: HashMap::new(),
            keys: HashMap::new(),
            polled: HashMap::new(),
        }
    }
}

impl<Key: Copy + Eq + Hash> Poller<Key> {
    /// Replaces all that `key` depends on. Call it before reading the files, and again whenever `key` has woken.
    /// A missing file is waited for. False if the kernel refuses to watch one of the paths.
    pub fn watch(&mut self, key: Key, paths: &[&Path], pids: &[u32]) -> bool {
        let mut watches: Vec<Watch> = Vec::new();
        let mut is_complete = true;
        for path in paths {
            is_complete &= self.watch_path(path, &mut watches);
        }
        self.polled.remove(&key);
        for &pid in pids {
            match self.kernel.watch_exit(pid) {
                Ok(watch) => watches.push(watch),
                Err(_) => self.polled.entry(key).or_default().push(pid),
            }
        }
        for &watch in &watches {
            self.keys.entry(watch).or_default().push(key);
        }
        let earlier = self.watches.insert(key, watches);
        self.release(key, earlier.unwrap_or_default());
        is_complete
    }

    pub fn forget(&mut self, key: Key) {
        self.polled.remove(&key);
        let earlier = self.watches.remove(&key);
        self.release(key, earlier.unwrap_or_default());
    }

    /// The keys whose files have changed or whose processes have ended. It also returns on input, and on time.
    pub fn wait(&mut self, inputs: &[BorrowedFd], timeout: Option<Duration>) -> HashSet<Key> {
        let has_ended = |pids: &[u32]| pids.iter().any(|&pid| Process::find(pid).is_none());
        let mut woken: HashSet<Key> =
            self.polled.iter().filter(|(_, pids)| has_ended(pids)).map(|(key, _)| *key).collect();
        let timeout = if !woken.is_empty() {
            Some(Duration::ZERO)
        } else if !self.polled.is_empty() {
            Some(timeout.map_or(POLL_INTERVAL, |timeout| timeout.min(POLL_INTERVAL)))
        } else {
            timeout
        };
        match self.kernel.wait(inputs, timeout) {
            Some(fired) => woken.extend(fired.iter().filter_map(|watch| self.keys.get(watch)).flatten()),
            None => woken.extend(self.watches.keys()),
        }
        woken
    }

    /// While the path is missing, the nearest folder above it that exists stands in for it.
    fn watch_path(&mut self, path: &Path, watches: &mut Vec<Watch>) -> bool {
        let mut watch_existing = |kernel: &mut Kernel| {
            kernel.watch_path(path, path.is_dir()).map(|watch| watches.push(watch)).map_err(|it| it.kind())
        };
        match watch_existing(&mut self.kernel) {
            Err(ErrorKind::NotFound) => {}
            result => return result.is_ok(),
        }
        let is_watched = path.parent().is_some_and(|folder| self.watch_path(folder, watches));
        // It may have arrived before its folder was watched.
        watches.extend(self.kernel.watch_path(path, path.is_dir()));
        is_watched
    }

    fn release(&mut self, key: Key, watches: Vec<Watch>) {
        for watch in watches {
            let Some(keys) = self.keys.get_mut(&watch) else { continue };
            if let Some(position) = keys.iter().position(|other| *other == key) {
                keys.swap_remove(position);
            }
            if keys.is_empty() {
                self.keys.remove(&watch);
                self.kernel.remove(watch);
            }
        }
    }
}
