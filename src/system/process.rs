//! Other processes. Each look costs a few reads of `/proc`, so a hook takes none on its usual path.

use serde::{Deserialize, Serialize};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

/// With its start time, which tells it from a later process with the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    /// Unix seconds.
    pub started: u64,
}

pub struct Ancestor {
    pub process: Process,
    pub is_shell: bool,
}

impl Process {
    pub fn find(pid: u32) -> Option<Self> {
        lineage(pid).next().map(|ancestor| ancestor.process)
    }

    pub fn is_alive(self) -> bool {
        // On Linux a start time is counted from the boot time, which drifts when the clock is adjusted.
        Self::find(self.pid).is_some_and(|found| found.started.abs_diff(self.started) <= 1)
    }
}

/// A live process, then its parent, and so on.
pub fn lineage(pid: u32) -> impl Iterator<Item = Ancestor> {
    let mut system = System::new();
    let mut next = Some(Pid::from_u32(pid));
    std::iter::from_fn(move || {
        let pid = next.take()?;
        let nothing_more = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, nothing_more);
        let found = system.process(pid).filter(|found| found.status() != ProcessStatus::Zombie)?;
        next = found.parent();
        Some(Ancestor {
            process: Process { pid: pid.as_u32(), started: found.start_time() },
            is_shell: ["sh", "dash", "bash", "zsh", "fish", "ksh"].iter().any(|shell| found.name() == *shell),
        })
    })
}
