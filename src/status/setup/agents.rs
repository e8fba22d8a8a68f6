//! Wiring the agents besides Claude Code, each through its own folder of plugins or its own command.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use super::changes::Changes;
use super::user_file;
use crate::agent::Kind;
use crate::agent::claude::plugin_files::data_dir;
use crate::agent::codex::plugin as codex;
use crate::system::programs::which;
use crate::system::replace_file;
use crate::system::replace_link;
use crate::text::short_path;

/// What the hooks run. It is a link, so that they need not change when the binary moves.
pub fn program() -> PathBuf {
    folder().join("claude-status")
}

pub fn is_wired(kind: Kind) -> bool {
    kind.wiring(&program()).root.exists()
}

pub fn is_current(kind: Kind) -> bool {
    kind.wiring(&program()).files.iter().all(|(path, text)| holds(path, text))
}

/// Those that are on `PATH`, but not wired.
pub fn unwired() -> Vec<Kind> {
    Kind::ALL.into_iter().filter(|kind| which(kind.name()).is_some() && !is_wired(*kind)).collect()
}

pub fn install(kind: Kind, binary: &Path, changes: &mut Changes) -> Result<()> {
    if kind == Kind::Codex && which(kind.name()).is_none() {
        bail!("codex is not on PATH; install Codex first");
    }
    let wiring = kind.wiring(&program());
    let is_new = !is_current(kind);
    link(binary)?;
    for (path, text) in wiring.files.iter().filter(|(path, text)| !holds(path, text)) {
        replace_file(path, text.as_bytes(), Permissions::from_mode(0o644))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    if is_new {
        changes.add(format!("Wrote the hooks for {} to {}", kind.display_name(), short_path(&wiring.root)));
    }
    let is_added_now = kind == Kind::Codex && (is_new || !codex::is_added());
    if is_added_now {
        codex::add_commands().iter().try_for_each(|arguments| run_codex(arguments))?;
        changes.add("Added the plugin to Codex");
    }
    if is_new || is_added_now {
        changes.note(format!("{}: {}", kind.display_name(), wiring.next));
    }
    Ok(())
}

/// Points the hooks that exist at this binary. It changes no file of any agent.
pub fn follow_binary(binary: &Path) -> Result<()> {
    if program().is_symlink() { link(binary) } else { Ok(()) }
}

pub fn uninstall(changes: &mut Changes) -> Result<()> {
    if codex::is_added() && which(Kind::Codex.name()).is_some() {
        codex::remove_commands().iter().try_for_each(|arguments| run_codex(arguments))?;
        changes.add("Removed the plugin from Codex");
    } else if codex::is_added() {
        let commands = codex::remove_commands().map(|arguments| format!("codex {}", arguments.join(" ")));
        changes.note(format!("codex is not on PATH. If you still use it, run: {}", commands.join(" && ")));
    }
    for kind in Kind::ALL {
        changes.delete(&kind.wiring(&program()).root)?;
    }
    changes.delete(&folder())
}

fn folder() -> PathBuf {
    data_dir().join("agents")
}

fn holds(path: &Path, text: &str) -> bool {
    fs::read(path).is_ok_and(|found| found == text.as_bytes())
}

fn link(binary: &Path) -> Result<()> {
    if fs::read_link(program()).is_ok_and(|target| target == binary) {
        return Ok(());
    }
    replace_link(&program(), binary).with_context(|| format!("cannot make the link {}", program().display()))
}

fn run_codex(arguments: &[String]) -> Result<()> {
    let config = codex::config_path();
    if user_file::is_read_only(&config) {
        bail!("{} is read-only, so Codex cannot note the plugin there", short_path(&config));
    }
    let run = || Command::new(Kind::Codex.name()).args(arguments).stdin(Stdio::null()).output();
    let output = user_file::keeping_identity(&config, run)?.context("cannot run codex")?;
    if !output.status.success() {
        bail!("codex {} failed: {}", arguments.join(" "), String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(())
}
