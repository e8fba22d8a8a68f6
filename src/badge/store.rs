//! Where records are kept, and how two writers take turns.

use std::ffi::OsString;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Read};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::record::{Record, VERSION};
use crate::state::Millis;
use crate::tmux::Server;

const LAST_ERROR: &str = "last-error";

/// A private folder beside the server's socket. That place lives exactly as long as the server can be reached,
/// and is the same from every environment. `XDG_RUNTIME_DIR` is neither: a logout removes it under a running tmux.
pub fn folder(server: &Server) -> Result<PathBuf> {
    let user = nix::unistd::geteuid().as_raw();
    let mut name = OsString::from(format!(".claude-status-{user}-"));
    name.push(server.socket().file_name().unwrap_or_default());
    let is_private = |folder: &PathBuf| {
        let found = fs::symlink_metadata(folder).or_else(|_| {
            let _ = DirBuilder::new().mode(0o700).create(folder);
            fs::symlink_metadata(folder)
        });
        found.is_ok_and(|found| found.is_dir() && found.uid() == user && found.mode() & 0o777 == 0o700)
    };
    let beside_socket = server.socket().with_file_name(&name);
    let usable = Some(beside_socket.clone()).filter(is_private);
    usable
        .or_else(|| {
            Some(std::env::temp_dir().join(&name)).filter(is_private).filter(|_| server.socket().exists())
        })
        .with_context(|| format!("{} is not a private folder of this user", beside_socket.display()))
}

/// Hooks must be silent, so they leave their last error here.
pub(super) fn note_error(server: &Server, now: Millis, error: &str) {
    if let Ok(folder) = folder(server) {
        let _ = fs::write(folder.join(LAST_ERROR), format!("{now} {error}"));
    }
}

pub fn last_error(server: &Server) -> Option<(Millis, String)> {
    let text = fs::read_to_string(folder(server).ok()?.join(LAST_ERROR)).ok()?;
    let (time, error) = text.split_once(' ')?;
    Some((time.parse().ok()?, error.to_owned()))
}

pub(super) fn read(path: &Path) -> Option<Record> {
    let mut file = File::open(path).ok()?;
    file.lock_shared().ok()?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).ok()?;
    decode(&bytes)
}

fn decode(bytes: &[u8]) -> Option<Record> {
    serde_json::from_slice(bytes).ok().filter(|record: &Record| record.version == VERSION)
}

/// A record's file, which nobody else touches until this is dropped.
pub(super) struct Locked {
    file: File,
    length: usize,
    pub path: PathBuf,
}

impl Locked {
    pub fn open(path: PathBuf) -> io::Result<Self> {
        loop {
            let file = File::options()
                .read(true)
                .write(true)
                .create(true)
                .truncate(false)
                .mode(0o600)
                .open(&path)?;
            file.lock()?;
            let metadata = file.metadata()?;
            // Otherwise the last holder of the lock removed the file.
            if metadata.nlink() > 0 {
                return Ok(Self { file, length: metadata.len() as usize, path });
            }
        }
    }

    pub fn is_new(&self) -> bool {
        self.length == 0
    }

    pub fn read(&self) -> Option<Record> {
        let mut bytes = vec![0; self.length];
        self.file.read_exact_at(&mut bytes, 0).ok()?;
        decode(&bytes)
    }

    /// One write, padded over what was there, so that being killed never leaves half a record.
    pub fn write(&mut self, record: &Record) -> io::Result<()> {
        let mut bytes = serde_json::to_vec(record)?;
        self.length = self.length.max(bytes.len());
        bytes.resize(self.length, b' ');
        self.file.write_all_at(&bytes, 0).inspect_err(|_| {
            // No record is better than an old one. A hole takes no space, and tells this file from a new one.
            let _ = self.file.set_len(0).and_then(|()| self.file.set_len(1));
        })
    }

    pub fn discard(&mut self) {
        self.length = 0;
    }
}

impl Drop for Locked {
    fn drop(&mut self) {
        if self.is_new() {
            let _ = fs::remove_file(&self.path);
        }
    }
}
