//! A FIFO beside each record. Only the watcher reads it, so being able to open it proves that the watcher lives.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use nix::libc::O_NONBLOCK;
use nix::sys::stat::Mode;

const LOOK: u8 = b'!';
const LEAVE: u8 = b'x';

/// The end that hooks ring.
pub struct Bell(File);

/// The end that the watcher listens to.
pub struct Ear(pub File);

impl Bell {
    pub fn open(record: &Path) -> Option<Self> {
        File::options().write(true).custom_flags(O_NONBLOCK).open(path(record)).ok().map(Self)
    }

    pub fn ring(&self) {
        let _ = (&self.0).write(&[LOOK]);
    }

    /// Ends the record's watcher, if it has one.
    pub fn dismiss(record: &Path) {
        if let Some(mut bell) = Self::open(record) {
            let _ = bell.0.write(&[LEAVE]);
        }
        let _ = fs::remove_file(path(record));
    }
}

impl Ear {
    pub fn replace(record: &Path) -> io::Result<Self> {
        Bell::dismiss(record);
        nix::unistd::mkfifo(&path(record), Mode::S_IRUSR | Mode::S_IWUSR)?;
        // Open for writing too, or it would read as closed whenever no hook has it open.
        File::options().read(true).write(true).custom_flags(O_NONBLOCK).open(path(record)).map(Self)
    }

    /// Takes in all rings so far.
    pub fn is_dismissed(&self) -> bool {
        let mut rings = Vec::new();
        let _ = (&self.0).read_to_end(&mut rings);
        rings.contains(&LEAVE)
    }

    pub fn is_deleted(&self) -> bool {
        !self.0.metadata().is_ok_and(|metadata| metadata.nlink() > 0)
    }
}

fn path(record: &Path) -> PathBuf {
    record.with_extension("bell")
}
