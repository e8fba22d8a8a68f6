//! The records of a terminal whose sessions cannot reach tmux.

use std::env;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::parent_id;
use std::sync::Arc;

use nix::unistd::{AccessFlags, access};

use super::registry::Registry;
use super::relay;
use super::sender::Ancestry;
use crate::agent::Hook;
use crate::system::{self, process};
use crate::tmux::{Server, TmuxVariable};

impl Registry {
    /// Whether this process can talk to the tmux that it runs in. A sandbox or `su` keeps the variable, but not the socket.
    pub fn can_reach_tmux() -> bool {
        TmuxVariable::of_this_process().is_some_and(|tmux| access(&tmux.socket, AccessFlags::W_OK).is_ok())
    }

    /// Whether a session with this process's variables writes reports to its terminal when it cannot reach tmux.
    pub fn may_report_to_terminal() -> bool {
        let is_in_pane = || {
            let is_in_tmux = TmuxVariable::of_this_process().is_some();
            is_in_tmux || relay::leads_to_tmux(|name| env::var(name).ok())
        };
        relay::is_forced().unwrap_or_else(is_in_pane)
    }

    /// For a hook that cannot reach tmux. `None` in a plain terminal, and where the agent has no terminal.
    pub fn for_terminal_of(hook: &Hook) -> Option<Self> {
        if !Self::may_report_to_terminal() {
            return None;
        }
        let agent = match hook.sender_pid() {
            Some(pid) => pid,
            None => Ancestry::of(parent_id(), 0)?.skip_to_agent()?.process().pid,
        };
        let terminal = system::terminal::of_process(agent)?;
        let device = terminal.metadata().ok()?;
        // Containers can share a temporary folder, and each numbers its own terminals.
        let name = format!("terminal-{}-{}", process::pid_namespace(), device.dev());
        let mut registry = Self::of_terminal(&Server::at(env::temp_dir().join(name)), device.rdev() as u32);
        registry.terminal = Some(Arc::new(terminal));
        Some(registry)
    }
}
