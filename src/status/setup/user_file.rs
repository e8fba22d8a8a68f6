//! Changing a file of the user's while its links, owner and permissions stay as they are.

use std::fs::{self, File, Metadata};
use std::os::unix::fs::{FileExt, MetadataExt, chown};
use std::path::{Path, PathBuf};
use std::{io, process};

use nix::unistd::{AccessFlags, access};

/// Whether the file exists and must not be changed. The permissions count for root too, who could ignore them.
pub fn is_read_only(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|found| found.permissions().readonly() || access(path, AccessFlags::W_OK).is_err())
}

/// Changes the content from `old` to `new` inside the file. Renaming a new file over it would cut its hard links and
/// lose its owner and attributes.
pub fn edit(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    if is_read_only(path) {
        return Err(io::Error::other("it is read-only"));
    }
    let file = File::options().write(true).open(path)?;
    // Only what differs is written, so that a crash cannot damage the rest.
    let unchanged = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let write = |text: &[u8]| {
        file.write_all_at(&text[unchanged..], unchanged as u64)?;
        file.set_len(text.len() as u64)?;
        file.sync_all()
    };
    write(new).inspect_err(|_| drop(write(old)))
}

/// Runs `work`, in which another program may rename a new file over this one, and gives the result the old file's
/// hard links and owner.
pub fn keeping_identity<T>(path: &Path, work: impl FnOnce() -> T) -> io::Result<T> {
    let Ok(path) = path.canonicalize() else { return Ok(work()) };
    let before = path.metadata()?;
    let spare_link = path.with_extension(format!("{}.link", process::id()));
    let spare_link = if before.nlink() > 1 {
        fs::hard_link(&path, &spare_link)?;
        Some(spare_link)
    } else {
        None
    };
    let outcome = work();
    let restored = restore_identity(&path, &before, spare_link.as_ref());
    if let Some(link) = spare_link {
        let _ = fs::remove_file(link);
    }
    restored.map(|()| outcome)
}

fn restore_identity(path: &Path, before: &Metadata, spare_link: Option<&PathBuf>) -> io::Result<()> {
    let after = path.metadata()?;
    match spare_link {
        Some(link) if after.ino() != before.ino() => {
            edit(link, &fs::read(link)?, &fs::read(path)?)?;
            fs::rename(link, path)
        }
        _ if (after.uid(), after.gid()) == (before.uid(), before.gid()) => Ok(()),
        // Only root may give a file away, and anyone else could not have kept its owner by any means.
        _ => chown(path, Some(before.uid()), Some(before.gid())).or_else(|error| match error.kind() {
            io::ErrorKind::PermissionDenied => Ok(()),
            _ => Err(error),
        }),
    }
}
