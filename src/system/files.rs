//! Where our files go, reading a small one quickly, and replacing one safely.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::{env, process};

/// Not `env::home_dir`, whose fallback would link the C library's whole name service into the static binary.
pub fn home() -> PathBuf {
    env::var_os("HOME").unwrap_or_default().into()
}

/// Our folder in one of the XDG base folders. `default` is that base, from the home.
pub fn xdg_dir(variable: &str, default: &str) -> PathBuf {
    let set = env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
    set.unwrap_or_else(|| home().join(default)).join("claude-status")
}

/// Like `fs::read`, which takes several times as many system calls for a file of /proc, since those tell no size.
pub fn read_small_file(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(1024);
    // Through `take`, the file is not asked for its size and position first.
    File::open(path)?.take(u64::MAX).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Readers see the old content or the new, never a part. The file has its permissions from the moment it exists.
pub fn replace_file(path: &Path, bytes: &[u8], permissions: Permissions) -> io::Result<()> {
    replace(path, bytes, permissions, File::sync_all)
}

/// Like [`replace_file`], without waiting for the disk.
pub fn replace_file_unsynced(path: &Path, bytes: &[u8], permissions: Permissions) -> io::Result<()> {
    replace(path, bytes, permissions, |_| Ok(()))
}

/// Makes a symbolic link in one step, because a hook may follow the old one at this moment.
pub fn replace_link(path: &Path, target: &Path) -> io::Result<()> {
    let draft = path.with_extension(process::id().to_string());
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    symlink(target, &draft)?;
    fs::rename(&draft, path)
}

fn replace(
    path: &Path,
    bytes: &[u8],
    permissions: Permissions,
    finish: fn(&File) -> io::Result<()>,
) -> io::Result<()> {
    static DRAFTS: AtomicU32 = AtomicU32::new(0);
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let draft =
        path.with_extension(format!("{}-{}.new", process::id(), DRAFTS.fetch_add(1, Ordering::Relaxed)));
    let write = || {
        // A link that is in the draft's place must not be followed.
        let _ = fs::remove_file(&draft);
        let mut file = File::options().write(true).create_new(true).mode(permissions.mode()).open(&draft)?;
        // The umask may have taken some away.
        file.set_permissions(permissions)?;
        file.write_all(bytes)?;
        finish(&file)
    };
    write().and_then(|()| fs::rename(&draft, path)).inspect_err(|_| drop(fs::remove_file(&draft)))
}
