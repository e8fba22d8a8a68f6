//! `claude-status uninstall`: undoes `setup`, `scripts/install` and `claude-status.tmux`.

use std::env;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use anyhow::Result;

use super::changes::Changes;
use super::{agents, claude_code, links, tmux_conf};
use crate::agent::claude::plugin_files::{self, data_dir};
use crate::badge::{self, Registry, watcher};
use crate::system::{replace_file, status_binary, xdg_dir};
use crate::text::short_path;
use crate::tmux::states::SPARES;
use crate::tmux::{self, Server};

const EMPTY_SCRIPT: &str =
    "#!/bin/sh\n# claude-status is uninstalled. Delete this once its sessions have ended.\n";

pub fn run(server: Server) -> Result<u8> {
    let mut changes = Changes::default();
    let this = status_binary()?;
    let servers = servers(server);
    // What can fail comes first, while there is still a binary to run again.
    claude_code::uninstall(&mut changes)?;
    agents::uninstall(&mut changes)?;
    tmux_conf::remove_line(&mut changes)?;
    remove_plugin_files(&mut changes)?;
    // The restore trackers end with their files. The first release left its copies of `--settings` files behind.
    for folder in ["trackers", "settings"] {
        changes.delete(&xdg_dir("XDG_STATE_HOME", ".local/state").join(folder))?;
    }
    for server in &servers {
        remove_from(server, &mut changes)?;
    }
    remove_folders_of_terminals();
    links::remove(&mut changes)?;
    changes.delete(&data_dir().join("install.log"))?;
    changes.delete(&links::checkout_link())?;
    let _ = fs::remove_dir(data_dir());
    changes.delete(&xdg_dir("XDG_CACHE_HOME", ".cache"))?;

    if changes.is_empty() {
        changes.note("Nothing was set up.");
    }
    if let Some((path, line)) = tmux_conf::users_own_line() {
        changes.note(format!("Take this line of yours out of {}: {line}", short_path(&path)));
    }
    if Server::named(links::SESSIONS).pid().is_ok() {
        changes
            .note(format!("Sessions still run in the isolated server: tmux -L {} attach", links::SESSIONS));
    }
    if this.exists() {
        changes.note(format!("Left the program itself, {}", short_path(&this)));
    }
    Ok(0)
}

fn remove_plugin_files(changes: &mut Changes) -> Result<()> {
    let mut in_use = Vec::new();
    if !claude_code::live_sessions().is_empty() {
        in_use.extend(plugin_files::hook_programs().into_iter().filter(|program| program.exists()));
    }
    changes.delete(&plugin_files::folder())?;
    // A running session keeps its hooks, and would report a missing program at every prompt.
    for program in in_use {
        replace_file(&program, EMPTY_SCRIPT.as_bytes(), Permissions::from_mode(0o755))?;
        changes.note(format!("Left an empty {} for the sessions that still run", short_path(&program)));
    }
    Ok(())
}

/// Those that held the records of sessions which could not reach tmux. One that is still in use is not empty, and stays.
fn remove_folders_of_terminals() {
    let start = format!(".claude-status-{}-terminal-", nix::unistd::geteuid());
    for entry in fs::read_dir(env::temp_dir()).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(&start) {
            let _ = fs::remove_dir(entry.path());
        }
    }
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
    let mut servers = if chosen.pid().is_ok() { vec![chosen] } else { Vec::new() };
    servers.extend(named.filter(runs_ours));
    servers
}

fn remove_from(server: &Server, changes: &mut Changes) -> Result<()> {
    if server.end_session(SPARES).is_ok() {
        changes.add("Ended the spares of claude-sessions");
    }
    if tmux::plugin::loaded_binary(server)?.is_some() {
        tmux::plugin::unload(server)?;
        changes.add(format!("Took the badges out of the tmux server on {}", server.socket().display()));
    }
    // After the hooks are gone, which would start another watcher.
    watcher::clear_all(&Registry::new(server, server.pid()?))?;
    if let Ok(records) = badge::folder(server) {
        let _ = fs::remove_dir_all(records);
    }
    Ok(())
}
