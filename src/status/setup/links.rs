//! Links to the binaries: in the data folder for the hooks, and from there into `~/.local/bin` for the user.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs, process};

use anyhow::{Context, Result};

use super::Account;
use crate::agent::claude::plugin::data_dir;
use crate::system::{status_binary, which};
use crate::text::short_path;

pub const STATUS: &str = "claude-status";
pub const SESSIONS: &str = "claude-sessions";

/// The user's own choice, which is used as it is.
pub fn named_binary() -> Option<PathBuf> {
    std::path::absolute(env::var_os("CLAUDE_STATUS_BIN")?).ok().filter(|binary| binary.is_file())
}

/// Returns the path that stays right through upgrades.
pub fn make(account: &mut Account) -> Result<PathBuf> {
    let this = status_binary()?.canonicalize()?;
    for (name, binary) in [(STATUS, this.clone()), (SESSIONS, this.with_file_name(SESSIONS))] {
        let kept = data_dir().join(name);
        if !binary.is_file() {
            continue;
        }
        if !is_same_file(&kept, &binary) {
            link(&kept, &binary, account)?;
        }
        put_on_path(name, account)?;
    }
    Ok(data_dir().join(STATUS))
}

pub fn remove(account: &mut Account) -> Result<()> {
    for name in [STATUS, SESSIONS] {
        let (command, kept) = (commands_dir().join(name), data_dir().join(name));
        if fs::read_link(&command).is_ok_and(|target| target == kept) {
            super::uninstall::delete(&command, account)?;
            let _ = fs::remove_dir(commands_dir());
        }
        super::uninstall::delete(&kept, account)?;
    }
    Ok(())
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    matches!((one.canonicalize(), other.canonicalize()), (Ok(one), Ok(other)) if one == other)
}

pub fn commands_dir() -> PathBuf {
    crate::system::home().join(".local/bin")
}

fn put_on_path(name: &str, account: &mut Account) -> Result<()> {
    let (command, kept) = (commands_dir().join(name), data_dir().join(name));
    if which(name).is_none() && !command.exists() && !command.is_symlink() {
        link(&command, &kept, account)?;
    }
    match which(name) {
        Some(found) if is_same_file(&found, &kept) => {}
        None if is_same_file(&command, &kept) => {
            account.note(format!("To run {name} by name, add {} to PATH", short_path(&commands_dir())));
        }
        other => account.note(format!(
            "Left {} alone, which is not {}",
            short_path(&other.unwrap_or(command)),
            short_path(&kept)
        )),
    }
    Ok(())
}

/// Renamed into place, because a hook may be looking at this moment.
fn link(path: &Path, target: &Path, account: &mut Account) -> Result<()> {
    let draft = path.with_extension(process::id().to_string());
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| symlink(target, &draft))
        .and_then(|()| fs::rename(&draft, path))
        .with_context(|| format!("cannot make the link {}", path.display()))?;
    account.change(format!("Linked {} to {}", short_path(path), short_path(target)));
    Ok(())
}
