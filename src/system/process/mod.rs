//! Other processes. A hook looks at none on its usual path.

mod info;
#[cfg_attr(target_os = "linux", path = "procfs.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod source;

pub use info::{Birth, Process, ProcessInfo};
pub use source::{all_pids, arguments, environment, info, pid_namespace, working_directory};

impl Process {
    pub fn find(pid: u32) -> Option<Self> {
        info(pid).map(|found| found.process)
    }

    pub fn is_alive(self) -> bool {
        Self::find(self.pid) == Some(self)
    }
}

/// A live process, then its parent, and so on.
pub fn lineage(pid: u32) -> impl Iterator<Item = ProcessInfo> {
    std::iter::successors(info(pid), |child| info(child.parent?))
}

/// The value of a variable in what [`environment`] returns.
pub fn variable<'a>(environment: &'a [String], name: &str) -> Option<&'a str> {
    environment.iter().find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
}
