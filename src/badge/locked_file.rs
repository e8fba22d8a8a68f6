//! A small file that one writer at a time rewrites in place.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

/// Nobody else touches the file until this is dropped. Never wait for tmux while holding one.
pub struct LockedFile {
    file: File,
    length: usize,
    path: PathBuf,
}

/// Waits for a writer that is at work.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    file.lock_shared()?;
    let mut bytes = vec![0; file.metadata()?.len() as usize];
    file.read_exact_at(&mut bytes, 0)?;
    Ok(bytes)
}

impl LockedFile {
    /// A file that is created here is removed again unless something is written to it.
    pub fn open(path: PathBuf, creates: bool) -> io::Result<Self> {
        loop {
            let mut options = File::options();
            let file =
                options.read(true).write(true).create(creates).truncate(false).mode(0o600).open(&path)?;
            file.lock()?;
            let metadata = file.metadata()?;
            // Otherwise the last holder of the lock removed the file.
            if metadata.nlink() > 0 {
                return Ok(Self { file, length: metadata.len() as usize, path });
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.length];
        self.file.read_exact_at(&mut bytes, 0)?;
        Ok(bytes)
    }

    /// One write, padded with spaces over what was there, so that being killed never leaves half of it.
    pub fn write(&mut self, mut bytes: Vec<u8>) -> io::Result<()> {
        self.length = self.length.max(bytes.len());
        bytes.resize(self.length, b' ');
        self.file.write_all_at(&bytes, 0).inspect_err(|_| {
            // Old content would mislead. One zero byte needs no disk space, cannot be decoded, and keeps the file.
            let _ = self.file.set_len(0).and_then(|()| self.file.set_len(1));
        })
    }

    pub fn remove(mut self) {
        self.length = 0;
    }
}

impl Drop for LockedFile {
    fn drop(&mut self) {
        if self.is_empty() {
            let _ = fs::remove_file(&self.path);
        }
    }
}
