//! `claude-status uninstall`: undoes `setup`, `scripts/install` and `claude-status.tmux`.

use std::fs::{self, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};

use super::{Account, claude_code, links, tmux_conf};
use crate::agent::claude::plugin::{self, LAUNCHER, data_dir};
use crate::badge::{self, Sender};
use crate::system::{replace_file, status_binary, xdg_dir};
use crate::text::short_path;
use crate::tmux::{self, Server};

const IDLE_LAUNCHER: &str =
    "#!/bin/sh\n# claude-status is uninstalled. Delete this once its sessions have ended.\n";

pub fn run(server: Server) -> Result<u8> {
    let mut account = Account::default();
    let (this, servers) = (status_binary()?, servers(server));
    // What can fail comes first, while there is still a binary to run again.
    claude_code::uninstall(&mut account)?;
    tmux_conf::remove_line(&mut account)?;
    remove_plugin_files(&mut account)?;
    for server in &servers {
        leave(server, &mut account)?;
    }
    links::remove(&mut account)?;
    delete(&data_dir().join("install.log"), &mut account)?;
    let _ = fs::remove_dir(data_dir());
    delete(&xdg_dir("XDG_CACHE_HOME", ".cache"), &mut account)?;

    if !account.has_changes {
        account.note("Nothing was set up.");
    }
    if let Some((path, line)) = tmux_conf::users_own_line() {
        account.note(format!("Take this line of yours out of {}: {line}", short_path(&path)));
    }
    if this.exists() {
        account.note(format!("Left the program itself, {}", short_path(&this)));
    }
    Ok(0)
}

/// A file, a link or a folder, if it is there.
pub fn delete(path: &Path, account: &mut Account) -> Result<()> {
    let is_folder = path.is_dir() && !path.is_symlink();
    match if is_folder { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Ok(()) => account.change(format!("Removed {}", short_path(path))),
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        failed => failed.with_context(|| format!("cannot remove {}", path.display()))?,
    }
    Ok(())
}

fn remove_plugin_files(account: &mut Account) -> Result<()> {
    let launcher = plugin::folder().join(LAUNCHER);
    let may_be_in_use = launcher.exists() && !claude_code::live_sessions().is_empty();
    delete(&plugin::folder(), account)?;
    // A running session keeps its hooks, and would report a missing launcher at every prompt.
    if may_be_in_use {
        replace_file(&launcher, IDLE_LAUNCHER.as_bytes(), Permissions::from_mode(0o755))?;
        account.note(format!("Left an empty {} for the sessions that still run", short_path(&launcher)));
    }
    Ok(())
}

/// The chosen server, and those of `tmux -L` that run the binary which is about to go.
fn servers(chosen: Server) -> Vec<Server> {
    let ours = data_dir().join(links::STATUS);
    let runs_ours = |server: &Server| {
        let loaded = tmux::plugin::loaded_binary(server).ok().flatten();
        loaded.is_some_and(|binary| links::is_same_file(binary.as_ref(), &ours))
    };
    let sockets = Server::named("default").socket().parent().and_then(|folder| fs::read_dir(folder).ok());
    let named = sockets.into_iter().flatten().flatten().map(|socket| Server::at(socket.path()));
    Some(chosen).filter(|server| server.pid().is_ok()).into_iter().chain(named.filter(runs_ours)).collect()
}

fn leave(server: &Server, account: &mut Account) -> Result<()> {
    if server.end_session(badge::SPARES).is_ok() {
        account.change("Ended the spares of claude-sessions");
    }
    for entry in badge::list(server)? {
        entry.pane.leave(Sender::Script)?;
    }
    if tmux::plugin::loaded_binary(server)?.is_some() {
        tmux::plugin::unload(server)?;
        account.change(format!("Took the badges out of the tmux server on {}", server.socket().display()));
    }
    if let Ok(records) = badge::folder(server) {
        let _ = fs::remove_dir_all(records);
    }
    Ok(())
}
