//! Taking turns with other commands that type into the same pane.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::deadline::Deadline;
use super::outcome::Outcome;
use crate::badge::{self, Pane};

const RETRY_INTERVAL: Duration = Duration::from_millis(10);

/// Held until it is dropped or its holder dies.
pub struct PaneLock {
    file: File,
    /// The file to remove on release, so that files do not pile up. `None` once another process shares the lock.
    path: Option<PathBuf>,
}

/// Where the commands that type keep their files. It is apart from the records, whose every change wakes a reader.
pub fn folder(pane: &Pane) -> Result<PathBuf> {
    Ok(badge::folder(&pane.server)?.join("typing"))
}

impl PaneLock {
    pub fn take(pane: &Pane, deadline: Deadline) -> Result<Self> {
        let folder = folder(pane)?;
        let path = folder.join(pane.id.0.to_string());
        let cannot_lock = || format!("cannot lock {}", path.display());
        DirBuilder::new().recursive(true).mode(0o700).create(&folder).with_context(cannot_lock)?;
        loop {
            let file = File::options().append(true).create(true).open(&path).with_context(cannot_lock)?;
            match file.try_lock() {
                // The last holder may have removed the file after we opened it.
                Ok(()) if file.metadata()?.nlink() > 0 => return Ok(Self { file, path: Some(path) }),
                Ok(()) | Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(error)) => return Err(error).with_context(cannot_lock),
            }
            ensure!(!deadline.has_passed(), Outcome::TimedOut);
            thread::sleep(RETRY_INTERVAL);
        }
    }

    /// A file that keeps the lock held for as long as it is open, in any process.
    pub fn share(&mut self) -> Result<File> {
        self.path = None;
        Ok(self.file.try_clone()?)
    }
}

impl Drop for PaneLock {
    fn drop(&mut self) {
        if let Some(path) = &self.path {
            let _ = fs::remove_file(path);
        }
    }
}
