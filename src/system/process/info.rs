//! What is known about a process.

use serde::{Deserialize, Serialize};

/// A process's id with its start time, which tells it from a later process that has the same id.
#[derive(Clone, Copy, Debug, Default, Eq, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    /// Unix seconds.
    pub started: u64,
    /// Linux works `started` out from the wall clock, which can step. This cannot.
    #[serde(default)]
    pub birth: Option<Birth>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Birth {
    /// A part of the random id that the kernel makes up at each boot.
    pub boot: u32,
    /// Hundredths of a second from the boot to the start of the process.
    pub ticks: u64,
}

/// A live process, as it is now.
pub struct ProcessInfo {
    pub process: Process,
    pub name: String,
    pub parent: Option<u32>,
    pub is_suspended: bool,
}

impl PartialEq for Process {
    fn eq(&self, other: &Self) -> bool {
        let same_start = match (self.birth, other.birth) {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => self.started.abs_diff(other.started) <= 1,
        };
        self.pid == other.pid && same_start
    }
}

impl ProcessInfo {
    /// On Linux a server renames itself, to `tmux: server`.
    pub fn is_tmux_server(&self) -> bool {
        !cfg!(target_os = "linux") || self.name.contains("tmux") || self.name.ends_with(": server")
    }

    pub fn is_shell(&self) -> bool {
        is_shell(&self.name)
    }
}

/// `program` is a name or a path.
pub fn is_shell(program: &str) -> bool {
    let name = program.rsplit('/').next().unwrap_or(program);
    ["sh", "dash", "bash", "zsh", "fish", "ksh"].contains(&name)
}
