//! Telling the process that draws Codex's screen from its launcher, its daemon and its commands.

use crate::agent::kind::Kind;
use crate::system::process::{self, ProcessInfo};

/// The clients among these processes.
pub fn clients(pids: &[u32]) -> Vec<u32> {
    let is_client = |pid: &u32| {
        Kind::of_process(*pid) == Some(Kind::Codex)
            && !Kind::Codex.is_server(*pid)
            && !Kind::Codex.is_headless(*pid)
    };
    let found: Vec<ProcessInfo> = pids.iter().copied().filter(is_client).filter_map(process::info).collect();
    let is_launcher = |info: &ProcessInfo| {
        let is_screen =
            |child: &ProcessInfo| process::terminal(child.process.pid) == process::terminal(info.process.pid);
        found.iter().any(|child| child.parent == Some(info.process.pid) && is_screen(child))
    };
    found
        .iter()
        .filter(|info| !info.is_suspended && !is_launcher(info))
        .map(|info| info.process.pid)
        .collect()
}
