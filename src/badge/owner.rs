//! A pane's badge has one owner: the outermost live process in it that reports.

use std::env;
use std::os::unix::process::parent_id;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::agent::claude::status_file::{self, StatusFile};
use crate::system::process::{Process, ProcessInfo, lineage};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Owner {
    pub process: Process,
    pub role: Role,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Claude {
        status_file: PathBuf,
    },
    /// A command that shows its own progress, such as `claude-status run`.
    Job,
    /// The pane's first process stands in for scripts, which come and go. It yields to anyone.
    Pane,
}

/// Who is reporting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sender {
    /// A hook. Older versions of Claude Code do not tell their process id.
    Claude {
        pid: Option<u32>,
        is_interactive: bool,
    },
    Job,
    /// Anyone may set a badge by hand, whoever owns it.
    Script,
}

pub(super) enum Claim {
    /// The sender owns the pane already.
    Held,
    Won(Owner),
    /// No process of the sender's will last, so the pane's own has to do.
    ForPane,
    Lost,
}

impl Owner {
    pub fn status_file(&self) -> Option<&Path> {
        match &self.role {
            Role::Claude { status_file } => Some(status_file),
            Role::Job | Role::Pane => None,
        }
    }
}

impl Sender {
    pub fn of_hook() -> Self {
        let is_print_mode = env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|entry| entry.starts_with("sdk"));
        let is_unattended = env::var("CLAUDE_CODE_SESSION_ATTENDED").is_ok_and(|attended| attended == "0");
        let pid = env::var("CLAUDE_PID").ok().and_then(|pid| pid.parse().ok());
        Self::Claude { pid, is_interactive: !is_print_mode && !is_unattended }
    }

    /// `holder` is the pane's owner so far, if it is alive.
    pub(super) fn claim(self, holder: Option<&Owner>, server_pid: u32) -> Claim {
        let first = match self {
            Self::Script => return if holder.is_some() { Claim::Held } else { Claim::ForPane },
            Self::Job => std::process::id(),
            Self::Claude { pid, .. } => pid.unwrap_or_else(parent_id),
        };
        if holder.is_some_and(|holder| holder.process.pid == first && holder.role != Role::Pane) {
            return Claim::Held;
        }
        let mut chain: Vec<ProcessInfo> = lineage(first).collect();
        if chain.is_empty() {
            return Claim::Lost;
        }
        let server = chain.iter().position(|ancestor| ancestor.process.pid == server_pid);
        chain.truncate(server.unwrap_or(chain.len()));
        let is_claude = |ancestor: &ProcessInfo| {
            let Process { pid, started, .. } = ancestor.process;
            server.is_some() && StatusFile::read(&status_file::path(pid), started).is_some()
        };
        let own = match self {
            Self::Claude { pid: None, .. } => chain
                .iter()
                .position(is_claude)
                .or_else(|| chain.iter().position(|ancestor| !ancestor.is_shell())),
            _ => Some(0),
        };
        let Some((own, outer)) = own.and_then(|own| chain[own..].split_first()) else {
            return Self::Script.claim(holder, server_pid);
        };
        let holds =
            |ancestor: &ProcessInfo| holder.is_some_and(|holder| holder.process.pid == ancestor.process.pid);
        let is_taken = holder.is_some_and(|holder| holder.role != Role::Pane);
        let may_displace =
            matches!(self, Self::Claude { is_interactive: true, .. }) && !outer.iter().any(holds);
        if holds(own) && is_taken {
            Claim::Held
        } else if (is_taken && !may_displace) || outer.iter().any(is_claude) {
            Claim::Lost
        } else if self == Self::Job {
            Claim::Won(Owner { process: own.process, role: Role::Job })
        } else {
            let status_file = status_file::path(own.process.pid);
            Claim::Won(Owner { process: own.process, role: Role::Claude { status_file } })
        }
    }
}
