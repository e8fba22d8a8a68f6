//! What remains of the shell plugin that we replace, and of our own after TPM has removed its folder.

use std::fs;

use super::finding::{Finding, warning};
use crate::agent::claude::plugin;
use crate::status::setup::{links, tmux_conf};
use crate::text::short_path;
use crate::tmux::{self, Server};

/// The name of the shell plugin's repository, of its marketplace and of its plugin in Claude Code.
const SHELL_PLUGIN: &str = "tmux-claude-status";

pub fn check(server: &Server) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Ok(checkout) = fs::read_link(links::checkout_link())
        && !checkout.exists()
    {
        let what = format!("{} was removed, but Claude Code still has the plugin", short_path(&checkout));
        findings.push(warning(
            what,
            "claude-status uninstall; or, to keep the badges, claude-status setup --tmux",
        ));
    }
    if plugin::marketplace_folder(SHELL_PLUGIN).is_some() {
        let fix = format!("claude plugin marketplace remove {SHELL_PLUGIN}");
        findings.push(warning(format!("Claude Code still has the shell plugin, {SHELL_PLUGIN}"), fix));
    }
    if let Some((path, line)) = tmux_conf::line_naming(SHELL_PLUGIN) {
        let what = format!("{} still loads the shell plugin", short_path(&path));
        findings.push(warning(what, format!("take out this line: {line}")));
    }
    for hook in tmux::plugin::hooks_of_shell_plugin(server) {
        findings.push(warning(
            "tmux still has a hook of the shell plugin",
            format!("tmux set-hook -gu '{hook}'"),
        ));
    }
    findings
}
