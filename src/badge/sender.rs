//! Works out from the process tree whose session a report or a sighting is about, and where that runs.

use anyhow::Result;

use crate::agent::claude::discovery::is_claude;
use crate::agent::is_run_by_agent;
use crate::system::process::{Process, ProcessInfo, lineage};
use crate::tmux::{PaneId, Server, states};

/// A process and its ancestors, up to the tmux server.
pub struct Ancestry {
    chain: Vec<ProcessInfo>,
    /// False for a process that has left its parent, and for one in a sandbox.
    pub is_under_server: bool,
}

impl Ancestry {
    /// `None` if the process has ended.
    pub fn of(pid: u32, server_pid: u32) -> Option<Self> {
        let mut chain: Vec<ProcessInfo> = lineage(pid).collect();
        // In a sandbox, some other process can have the server's id.
        let server = chain.iter().position(|info| info.process.pid == server_pid && info.is_tmux_server());
        chain.truncate(server.unwrap_or(chain.len()));
        (!chain.is_empty()).then_some(Self { chain, is_under_server: server.is_some() })
    }

    /// For a hook that does not say whose it is: goes up from its parent to the agent. `None` if there are only shells.
    pub fn skip_to_agent(mut self) -> Option<Self> {
        let with_status_file =
            self.chain.iter().position(|info| self.is_under_server && is_claude(info.process));
        let agent = with_status_file.or_else(|| self.chain.iter().position(|info| !info.is_shell()))?;
        self.chain.drain(..agent);
        Some(self)
    }

    pub fn process(&self) -> Process {
        self.chain[0].process
    }

    /// The child of the tmux server that it descends from: the first process of its pane, or of its popup.
    pub fn root_pid(&self) -> Option<u32> {
        self.chain.last().map(|info| info.process.pid).filter(|_| self.is_under_server)
    }

    /// The pane that it runs in. `None` in a popup, and outside the server.
    pub fn pane(&self, server: &Server) -> Result<Option<PaneId>> {
        let Some(root) = self.root_pid() else { return Ok(None) };
        Ok(states::panes(server)?.into_iter().find(|pane| pane.pid == root).map(|pane| pane.id))
    }

    /// Whether another agent, or a process for which `has_record` holds, has started it. It is then part of their work.
    pub fn is_nested(&self, has_record: impl Fn(u32) -> bool) -> bool {
        let is_session =
            |process: Process| has_record(process.pid) || (self.is_under_server && is_claude(process));
        self.chain[1..].iter().any(|info| is_session(info.process))
            || is_run_by_agent(&self.chain, self.is_under_server)
    }
}
