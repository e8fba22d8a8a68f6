//! The Claude Code half. Every change to its settings is made by `claude plugin`.

use std::ffi::OsStr;

use anyhow::{Context, Result, bail};

use super::changes::Changes;
use super::{links, user_file};
use crate::agent::claude::plugin::{self, ID, MARKETPLACE, SKILLS_ID};
use crate::agent::claude::status_file::{self, StatusFile};
use crate::agent::claude::{plugin_files, program};
use crate::system::process::Process;
use crate::text::short_path;
use crate::tmux::PaneId;

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn install(changes: &mut Changes) -> Result<()> {
    plugin::settings().context("repair it, then run claude-status setup again")?;
    if user_file::is_read_only(&plugin::settings_file()) {
        return require_declaration();
    }
    // A marketplace that the user added from a repository or a checkout is kept, and used.
    if !plugin::marketplace_folder(MARKETPLACE).is_some_and(|folder| folder.is_dir()) {
        run(&["marketplace".as_ref(), "add".as_ref(), plugin_files::folder().as_os_str()])?;
        changes.add(format!("Added the marketplace {MARKETPLACE} to Claude Code"));
    }
    if !plugin::is_enabled() {
        run(&["install", ID])?;
        changes.add(format!("Installed the plugin {ID}"));
    }
    for id in [ID, SKILLS_ID] {
        if has_our_marketplace() && plugin::installed_version(id).is_some_and(|version| version != VERSION) {
            run(&["update", id])?;
            changes.add(format!("Updated the plugin {id} to {VERSION}"));
        }
    }
    Ok(())
}

pub fn uninstall(changes: &mut Changes) -> Result<()> {
    if plugin::marketplace_folder(MARKETPLACE).is_none() && plugin::installed_version(ID).is_none() {
        return Ok(());
    }
    if user_file::is_read_only(&plugin::settings_file()) {
        let file = short_path(&plugin::settings_file());
        changes.note(format!("{file} is read-only. Take out its entries that end in {MARKETPLACE}"));
        return Ok(());
    }
    if program::find().is_err() {
        changes.note(format!(
            "Found no claude. If you keep it, run: claude plugin marketplace remove {MARKETPLACE}"
        ));
        return Ok(());
    }
    for id in [ID, SKILLS_ID] {
        if plugin::installed_version(id).is_some() {
            run(&["uninstall", id])?;
            changes.add(format!("Uninstalled the plugin {id}"));
        }
    }
    if has_our_marketplace() {
        run(&["marketplace", "remove", MARKETPLACE])?;
        changes.add(format!("Removed the marketplace {MARKETPLACE} from Claude Code"));
    }
    Ok(())
}

/// Whether Claude Code reads the plugins from the files that `setup` writes.
pub fn has_our_marketplace() -> bool {
    let ours = plugin_files::folder();
    plugin::marketplace_folder(MARKETPLACE)
        .is_some_and(|folder| folder == ours || links::is_same_file(&folder, &ours))
}

/// The Claude Code processes that run now, each with the pane that it was started in.
pub fn live_sessions() -> Vec<(Process, Option<PaneId>)> {
    let session = |process: Process| {
        Some((process, StatusFile::read(&status_file::path(process.pid), process)?.tmux.and_then(pane_in)))
    };
    status_file::pids().into_iter().filter_map(Process::find).filter_map(session).collect()
}

/// The pane of a target such as `work:@2.%3`.
fn pane_in(target: String) -> Option<PaneId> {
    target.rsplit('.').next()?.parse().ok()
}

/// Settings that a tool such as home-manager generates can only be changed at their source.
fn require_declaration() -> Result<()> {
    if plugin::is_enabled() {
        return Ok(());
    }
    let file = short_path(&plugin::settings_file());
    bail!("{file} is read-only, so add these settings to it yourself:\n{:#}", plugin::declaration())
}

fn run(arguments: &[impl AsRef<OsStr>]) -> Result<()> {
    let file = plugin::settings_file();
    user_file::keeping_identity(&file, || plugin::command(arguments))
        .with_context(|| format!("cannot keep the links and owner of {}", file.display()))?
}
