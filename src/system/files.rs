//! Where our files go, and replacing one safely.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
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

/// Readers see the old content or the new, never a part.
pub fn replace_file(path: &Path, bytes: &[u8], permissions: Permissions) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let draft = path.with_extension(format!("{}.new", process::id()));
    let write = || {
        let mut file = File::create(&draft)?;
        file.set_permissions(permissions)?;
        file.write_all(bytes)?;
        file.sync_all()
    };
    write().and_then(|()| fs::rename(&draft, path)).inspect_err(|_| drop(fs::remove_file(&draft)))
}
