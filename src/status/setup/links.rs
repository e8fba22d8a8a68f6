//! Links to the binaries: in the data folder for the hooks, and from there into `~/.local/bin` for the user.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use super::changes::Changes;
use crate::agent::claude::plugin_files::data_dir;
use crate::system::programs::STATUS_VARIABLE;
use crate::system::{replace_link, status_binary, which};
use crate::text::short_path;

pub const STATUS: &str = "claude-status";
pub const SESSIONS: &str = "claude-sessions";

/// The binary that the user has chosen with `CLAUDE_STATUS_BIN`. It gets no links.
pub fn named_binary() -> Option<PathBuf> {
    std::path::absolute(env::var_os(STATUS_VARIABLE)?).ok().filter(|binary| binary.is_file())
}

/// A link to the checkout from which `claude-status.tmux` installed us. It dangles once TPM has removed the plugin.
pub fn checkout_link() -> PathBuf {
    data_dir().join("checkout")
}

/// Links both programs, and returns the path of `claude-status` that stays valid through upgrades.
pub fn make(changes: &mut Changes) -> Result<PathBuf> {
    let this = status_binary()?.canonicalize()?;
    for (name, binary) in [(STATUS, this.clone()), (SESSIONS, this.with_file_name(SESSIONS))] {
        let installed = data_dir().join(name);
        if !binary.is_file() {
            continue;
        }
        if !is_same_file(&installed, &binary) {
            link(&installed, &binary, changes)?;
        }
        put_on_path(name, changes)?;
    }
    Ok(data_dir().join(STATUS))
}

pub fn remove(changes: &mut Changes) -> Result<()> {
    for name in [STATUS, SESSIONS] {
        let (command, installed) = (commands_dir().join(name), data_dir().join(name));
        if fs::read_link(&command).is_ok_and(|target| target == installed) {
            changes.delete(&command)?;
            let _ = fs::remove_dir(commands_dir());
        }
        changes.delete(&installed)?;
    }
    Ok(())
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    matches!((one.canonicalize(), other.canonicalize()), (Ok(one), Ok(other)) if one == other)
}

pub fn commands_dir() -> PathBuf {
    crate::system::home().join(".local/bin")
}

fn put_on_path(name: &str, changes: &mut Changes) -> Result<()> {
    let (command, installed) = (commands_dir().join(name), data_dir().join(name));
    if which(name).is_none() && !command.exists() && !command.is_symlink() {
        link(&command, &installed, changes)?;
    }
    match which(name) {
        Some(found) if is_same_file(&found, &installed) => {}
        None if is_same_file(&command, &installed) => {
            changes.note(format!("To run {name} by name, add {} to PATH", short_path(&commands_dir())));
        }
        other => changes.note(format!(
            "Left {} alone, which is not {}",
            short_path(&other.unwrap_or(command)),
            short_path(&installed)
        )),
    }
    Ok(())
}

fn link(path: &Path, target: &Path, changes: &mut Changes) -> Result<()> {
    replace_link(path, target).with_context(|| format!("cannot make the link {}", path.display()))?;
    changes.add(format!("Linked {} to {}", short_path(path), short_path(target)));
    Ok(())
}
