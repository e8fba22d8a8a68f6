//! Panes that lead to another machine, user or sandbox, from which nothing has been reported.

use crate::system::process;

const PROGRAMS: [&str; 17] = [
    "ssh",
    "autossh",
    "tsh",
    "et",
    "docker",
    "podman",
    "nerdctl",
    "kubectl",
    "lxc",
    "incus",
    "distrobox",
    "toolbox",
    "bwrap",
    "firejail",
    "su",
    "mosh-client",
    "devcontainer",
];

pub const ADVICE: &str = "install the plugin there with `claude-status setup`; if TERM there names neither tmux nor \
                          screen, also set CLAUDE_STATUS_RELAY=on there";

/// The name of such a program, if the pane with this first process runs one.
pub fn program_in(pane_pid: u32) -> Option<String> {
    let all = [pane_pid].into_iter().chain(process::descendants(pane_pid));
    all.filter_map(process::info).map(|info| info.name).find(|name| PROGRAMS.contains(&name.as_str()))
}
