//! Finds changes by comparing what the files look like now with the last look.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// With very many files, the pause grows to this many times the length of a look.
const PAUSE_FACTOR: u32 = 20;

/// A file's inode, size and time of change, or `None` while it is missing.
type Stamp = Option<(u64, u64, i64, i64)>;

#[derive(Default)]
pub struct Polled {
    stamps: HashMap<PathBuf, Stamp>,
    next_look: Option<Instant>,
}

impl Polled {
    /// The paths, and entries of folders, that are new, changed or gone since the last look.
    pub fn look(&mut self, wanted: &[PathBuf]) -> Vec<PathBuf> {
        let start = Instant::now();
        let mut stamps = HashMap::new();
        for path in wanted {
            stamps.insert(path.clone(), path.metadata().ok().map(stamp));
            for entry in fs::read_dir(path).into_iter().flatten().flatten() {
                stamps.entry(entry.path()).or_insert_with(|| entry.metadata().ok().map(stamp));
            }
        }
        let differing = stamps.iter().filter(|(path, stamp)| self.stamps.get(*path) != Some(stamp));
        let gone = self.stamps.keys().filter(|path| !stamps.contains_key(*path));
        let changed = differing.map(|(path, _)| path).chain(gone).cloned().collect();
        self.stamps = stamps;
        self.next_look = Some(Instant::now() + POLL_INTERVAL.max(start.elapsed() * PAUSE_FACTOR));
        changed
    }

    pub fn time_to_next_look(&self) -> Duration {
        self.next_look.map_or(Duration::ZERO, |next| next.saturating_duration_since(Instant::now()))
    }
}

fn stamp(file: Metadata) -> (u64, u64, i64, i64) {
    (file.ino(), file.len(), file.ctime(), file.ctime_nsec())
}
