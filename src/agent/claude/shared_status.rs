//! Sandboxes that share a config folder can have the same process id, and so the same status file.
//!
//! The file then names the process that started last, but holds the status of whichever wrote last. Only the other
//! process's watcher can tell, so it keeps the file locked, and nobody believes a file that is locked.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use super::status_file::StatusFile;
use crate::system::process::Process;

static LOCKED: Mutex<BTreeMap<PathBuf, File>> = Mutex::new(BTreeMap::new());

/// For the watcher, before it reads the status file of a process that it follows.
pub(super) fn lock_if_shared(path: &Path, process: Process) {
    let Ok(mut locked) = LOCKED.lock() else { return };
    let json = fs::read(path);
    let is_anothers = match json.as_deref().map(StatusFile::parse) {
        Ok(Some(file)) => file.names(process) == Some(false),
        // It is being written.
        Ok(None) => return,
        Err(_) => false,
    };
    if !is_anothers {
        locked.remove(path);
    } else if !locked.contains_key(path) {
        locked.extend(lock(path).map(|file| (path.to_owned(), file)));
    }
}

/// For the watcher, once it no longer follows the process that has this status file.
pub(super) fn release(path: &Path) {
    if let Ok(mut locked) = LOCKED.lock() {
        locked.remove(path);
    }
}

/// A reader holds the file for a moment.
fn lock(path: &Path) -> Option<File> {
    let file = File::open(path).ok()?;
    for _ in 0..3 {
        if file.try_lock().is_ok() {
            return Some(file);
        }
        thread::sleep(Duration::from_millis(1));
    }
    None
}
