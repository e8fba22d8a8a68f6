//! Other processes. A hook looks at none on its usual path.

mod info;
#[cfg_attr(target_os = "linux", path = "procfs.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod source;

pub use info::{Birth, Process, ProcessInfo};
pub use source::{all_pids, arguments, environment, info, pid_namespace, terminal, working_directory};

use super::clock::clock;
use crate::state::Moment;

impl Process {
    pub fn find(pid: u32) -> Option<Self> {
        info(pid).map(|found| found.process)
    }

    pub fn start_moment(self) -> Moment {
        match self.birth {
            Some(birth) => Moment(birth.ticks as i64 * 10),
            None => clock().moment(self.started * 1000),
        }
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

/// Its children, their children, and so on.
pub fn descendants(pid: u32) -> Vec<u32> {
    let parent_of = |child| Some((child, info(child)?.parent?));
    let families: Vec<(u32, u32)> = all_pids().into_iter().filter_map(parent_of).collect();
    let mut found = vec![pid];
    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        found.extend(families.iter().filter(|family| family.1 == parent).map(|family| family.0));
        next += 1;
    }
    found.split_off(1)
}
