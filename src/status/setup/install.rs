//! `claude-status setup`. Running it again changes only what is missing or out of date.

use std::path::Path;

use anyhow::{Result, bail};

use super::changes::Changes;
use super::{agents, claude_code, links, tmux_conf};
use crate::agent::Kind;
use crate::agent::claude::plugin::{self, MARKETPLACE};
use crate::agent::claude::plugin_files;
use crate::badge::Registry;
use crate::system;
use crate::text::short_path;
use crate::tmux::{self, Server};

#[derive(clap::Args)]
pub struct Options {
    /// Also add a line to tmux.conf, and load the badges into the running tmux
    #[arg(long)]
    tmux: bool,
    /// Set up this agent in place of Claude Code. It can be given several times
    #[arg(long, value_name = "NAME")]
    agent: Vec<Kind>,
    /// For claude-status.tmux: an upgrade must not bring back a plugin that the user has turned off
    #[arg(long, hide = true)]
    unattended: bool,
}

pub fn run(server: &Server, options: &Options) -> Result<u8> {
    let mut changes = Changes::default();
    let binary = match links::named_binary() {
        Some(binary) => binary,
        None => links::make(&mut changes)?,
    };
    // Each half is done even if the other cannot be.
    let has_tmux = server.can_exist();
    let tmux = if options.tmux && has_tmux { set_up_tmux(server, &binary, &mut changes) } else { Ok(()) };
    agents::follow_binary(&binary)?;
    let agents = match &options.agent[..] {
        [] => set_up_claude_code(options, &mut changes),
        chosen => chosen.iter().try_for_each(|kind| agents::install(*kind, &binary, &mut changes)),
    };
    match (agents, tmux) {
        (Err(first), Err(second)) => bail!("{first:#}\nand {second:#}"),
        (agents, tmux) => agents.and(tmux)?,
    }
    if changes.is_empty() {
        changes.note("Already set up: nothing was changed.");
    }
    if options.agent.is_empty() && !options.unattended {
        for kind in agents::unwired() {
            changes.note(format!(
                "For {} too, run claude-status setup --agent {}",
                kind.display_name(),
                kind.name()
            ));
        }
    }
    if !has_tmux {
        changes.note(
            "There is no tmux here. Sessions report through their terminal, to the tmux that you come from.",
        );
    } else if !options.tmux && !options.unattended && !tmux_conf::loads_plugin() {
        if !Registry::can_reach_tmux() && Registry::may_report_to_terminal() {
            changes.note("Sessions report through this terminal, to the tmux that you come from.");
            changes.note("For a tmux that you start here, run claude-status setup --tmux");
        } else {
            changes.note("For the tmux half, run claude-status setup --tmux");
        }
    }
    Ok(0)
}

fn set_up_claude_code(options: &Options, changes: &mut Changes) -> Result<()> {
    let this = system::status_binary()?;
    if !plugin_files::are_current(&this) {
        plugin_files::write_skills()?;
        let folder = plugin_files::write_hooks(Some(&this))?;
        changes.add(format!("Wrote the Claude Code plugin to {}", short_path(&folder)));
    }
    if options.unattended && plugin::marketplace_folder(MARKETPLACE).is_some() && !plugin::is_switched_on() {
        changes.note("Left the plugin off in Claude Code. To turn it on: claude-status setup");
        return Ok(());
    }
    claude_code::install(changes)
}

fn set_up_tmux(server: &Server, binary: &Path, changes: &mut Changes) -> Result<()> {
    load_into_running_server(server, binary, changes)?;
    tmux_conf::add_line(binary, changes)?;
    if !links::checkout_link().exists() {
        // The line in tmux.conf has taken the place of a checkout that TPM has removed.
        changes.delete(&links::checkout_link())?;
    }
    Ok(())
}

fn load_into_running_server(server: &Server, binary: &Path, changes: &mut Changes) -> Result<()> {
    let Ok(pid) = server.pid() else { return Ok(()) };
    let was_loaded = tmux::plugin::loaded_binary(server)?.is_some();
    tmux::plugin::load(server, binary, None)?;
    let _ = Registry::new(server, pid).ensure_watcher();
    if !was_loaded {
        changes.add("Loaded the badges into the running tmux");
        let uses = tmux::plugin::keys::uses(server)?;
        let keys: Vec<_> =
            uses.iter().filter_map(|it| Some(format!("{} {}", it.bound.as_ref()?, it.action.name))).collect();
        if !keys.is_empty() {
            changes.note(format!("Keys after the prefix: {}", keys.join(", ")));
        }
    }
    Ok(())
}
