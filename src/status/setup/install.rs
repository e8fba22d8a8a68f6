//! `claude-status setup`. Running it again changes only what is missing or out of date.

use std::path::Path;

use anyhow::{Result, bail};

use super::{Account, claude_code, links, tmux_conf};
use crate::agent::claude::plugin;
use crate::badge::watcher;
use crate::text::short_path;
use crate::tmux::{self, Server};

#[derive(clap::Args)]
pub struct Options {
    /// Also add a line to tmux.conf, and load the badges into the running tmux
    #[arg(long)]
    tmux: bool,
    /// For claude-status.tmux: an upgrade must not bring back a plugin that the user has turned off
    #[arg(long, hide = true)]
    unattended: bool,
}

pub fn run(server: &Server, options: &Options) -> Result<u8> {
    let mut account = Account::default();
    let binary = match links::named_binary() {
        Some(binary) => binary,
        None => links::make(&mut account)?,
    };
    // Each half is done even if the other cannot be.
    let tmux = if options.tmux { set_up_tmux(server, &binary, &mut account) } else { Ok(()) };
    match (set_up_claude_code(options, &mut account), tmux) {
        (Err(first), Err(second)) => bail!("{first:#}\nand {second:#}"),
        (claude_code, tmux) => claude_code.and(tmux)?,
    }
    if !account.has_changes {
        account.note("Already set up: nothing was changed.");
    }
    if !options.tmux && !options.unattended && !tmux_conf::has_a_line() {
        account.note("For the tmux half, run claude-status setup --tmux");
    }
    Ok(0)
}

fn set_up_claude_code(options: &Options, account: &mut Account) -> Result<()> {
    if !plugin::files_are_current() {
        account.change(format!("Wrote the Claude Code plugin to {}", short_path(&plugin::write_files()?)));
    }
    if options.unattended && plugin::marketplace_folder().is_some() && !plugin::is_switched_on() {
        account.note("Left the plugin off in Claude Code. To turn it on: claude-status setup");
        return Ok(());
    }
    claude_code::install(account)
}

fn set_up_tmux(server: &Server, binary: &Path, account: &mut Account) -> Result<()> {
    load_into_running_server(server, binary, account)?;
    tmux_conf::add_line(binary, account)
}

fn load_into_running_server(server: &Server, binary: &Path, account: &mut Account) -> Result<()> {
    let Ok(pid) = server.pid() else { return Ok(()) };
    let was_loaded = tmux::plugin::loaded_binary(server)?.is_some();
    tmux::plugin::load(server, binary)?;
    let _ = watcher::revive(server, pid);
    if !was_loaded {
        account.change("Loaded the badges into the running tmux");
    }
    Ok(())
}
