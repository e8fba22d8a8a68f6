//! The Claude Code half. Every change to its settings is made by `claude plugin`.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::{Account, VERSION, links};
use crate::agent::claude::config_dir;
use crate::agent::claude::plugin::{self, ID, MARKETPLACE};
use crate::agent::claude::status_file::{self, StatusFile};
use crate::system::process::Process;
use crate::system::which;

pub fn install(account: &mut Account) -> Result<()> {
    plugin::settings().context("repair it, then run claude-status setup again")?;
    // One that the user added from a repository or a checkout stays theirs.
    if !plugin::marketplace_folder().is_some_and(|folder| folder.is_dir()) {
        run(&["marketplace".as_ref(), "add".as_ref(), plugin::folder().as_os_str()])?;
        account.change(format!("Added the marketplace {MARKETPLACE} to Claude Code"));
    }
    if !plugin::is_enabled() {
        run(&["install", ID])?;
        account.change(format!("Installed the plugin {ID}. Restart running sessions to get their badges"));
    }
    if has_our_marketplace() && plugin::installed_version().is_some_and(|version| version != VERSION) {
        run(&["update", ID])?;
        account.change(format!("Updated the plugin {ID} to {VERSION}"));
    }
    Ok(())
}

pub fn uninstall(account: &mut Account) -> Result<()> {
    if program().is_none() {
        if plugin::marketplace_folder().is_some() {
            account.note(format!(
                "Found no claude. If you keep it, run: claude plugin marketplace remove {MARKETPLACE}"
            ));
        }
        return Ok(());
    }
    if plugin::installed_version().is_some() {
        run(&["uninstall", ID])?;
        account.change(format!("Uninstalled the plugin {ID}"));
    }
    if has_our_marketplace() {
        run(&["marketplace", "remove", MARKETPLACE])?;
        account.change(format!("Removed the marketplace {MARKETPLACE} from Claude Code"));
    }
    Ok(())
}

pub fn has_our_marketplace() -> bool {
    let ours = plugin::folder();
    plugin::marketplace_folder().is_some_and(|folder| folder == ours || links::is_same_file(&folder, &ours))
}

/// The Claude Code processes that run now, by their status files.
pub fn live_sessions() -> Vec<(Process, StatusFile)> {
    let session = |process: Process| {
        Some((process, StatusFile::read(&status_file::path(process.pid), process.started)?))
    };
    status_file::pids().into_iter().filter_map(Process::find).filter_map(session).collect()
}

/// tmux's PATH is often shorter than a shell's, so the places that Claude Code installs itself in count too.
fn program() -> Option<PathBuf> {
    let usual = [links::commands_dir().join("claude"), config_dir().join("local/claude")];
    which("claude").or_else(|| usual.into_iter().find(|path| path.is_file()))
}

fn run(arguments: &[impl AsRef<OsStr>]) -> Result<()> {
    let program = program().context("cannot find claude; put Claude Code on PATH and run this again")?;
    let mut command = Command::new(&program);
    // Away from any project, whose settings would have a say.
    command.arg("plugin").args(arguments).current_dir("/").stdin(Stdio::null());
    let output = command.output().with_context(|| format!("cannot run {}", program.display()))?;
    let words: Vec<_> = arguments.iter().map(|word| word.as_ref().to_string_lossy()).collect();
    ensure!(
        output.status.success(),
        "`claude plugin {}` failed: {}",
        words.join(" "),
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim()
    );
    Ok(())
}
