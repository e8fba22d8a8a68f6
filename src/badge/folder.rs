//! The folder in which a tmux server's records are kept.

use std::ffi::OsString;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::tmux::Server;

/// A private folder beside the server's socket. That place lives exactly as long as the server can be reached,
/// and is the same from every environment. `XDG_RUNTIME_DIR` is neither: a logout removes it under a running tmux.
pub fn folder(server: &Server) -> Result<PathBuf> {
    let mut name = OsString::from(format!(".claude-status-{}-", nix::unistd::geteuid()));
    name.push(server.socket().file_name().unwrap_or_default());
    let beside_socket = server.socket().with_file_name(&name);
    if make_private(&beside_socket) {
        return Ok(beside_socket);
    }
    let elsewhere = std::env::temp_dir().join(&name);
    if server.socket().exists() && make_private(&elsewhere) {
        return Ok(elsewhere);
    }
    bail!("{} is not a private folder of this user", beside_socket.display())
}

/// Creates the folder if it is missing. False if it is someone else's, or others can enter it.
fn make_private(folder: &Path) -> bool {
    let found = fs::symlink_metadata(folder).or_else(|_| {
        let _ = DirBuilder::new().mode(0o700).create(folder);
        fs::symlink_metadata(folder)
    });
    let user = nix::unistd::geteuid().as_raw();
    found.is_ok_and(|found| found.is_dir() && found.uid() == user && found.mode() & 0o777 == 0o700)
}
