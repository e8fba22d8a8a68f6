//! Other processes. A hook looks at none on its usual path.

#[cfg(target_os = "macos")]
mod darwin;
mod info;
#[cfg_attr(all(target_os = "linux", not(feature = "portable")), path = "procfs.rs")]
#[cfg_attr(any(not(target_os = "linux"), feature = "portable"), path = "portable.rs")]
mod source;

pub use info::{Birth, Process, ProcessInfo, is_shell};
pub use source::{
    all_pids, arguments, environment, info, output_devices, pid_namespace, terminal, working_directory,
};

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
    let families = source::parents();
    let mut found = vec![pid];
    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        found.extend(families.iter().filter(|family| family.1 == parent).map(|family| family.0));
        next += 1;
    }
    found.split_off(1)
}

/// Whether it belongs to the job that has its terminal.
pub fn is_in_foreground(pid: u32) -> bool {
    group_of(pid).is_some_and(|group| source::foreground_group(pid) == Some(group))
}

/// The program that has the terminal of this process. Shells do not count, so at a prompt there is none.
pub fn foreground_program(pid: u32) -> Option<Process> {
    let group = source::foreground_group(pid)?;
    let program = |pid: u32| info(pid).filter(|info| group_of(pid) == Some(group) && !info.is_shell());
    Some(program(group).or_else(|| descendants(pid).into_iter().find_map(program))?.process)
}

fn group_of(pid: u32) -> Option<u32> {
    let group = nix::unistd::getpgid(Some(nix::unistd::Pid::from_raw(pid.try_into().ok()?)));
    group.ok()?.as_raw().try_into().ok()
}
