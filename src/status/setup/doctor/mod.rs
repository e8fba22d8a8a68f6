//! `claude-status doctor`: follows a badge from Claude Code to the tab. It changes nothing.

mod agent_checks;
mod claude_checks;
mod far_checks;
mod finding;
mod leftovers;
mod session_checks;
mod tmux_checks;

use std::io::{self, Write};

use anyhow::Result;
use finding::Finding;

use super::agents;
use crate::agent::{Kind, claude};
use crate::tmux::Server;

pub fn run(server: &Server, sends_test: bool) -> Result<u8> {
    let uses_only_others = claude::program::find().is_err() && Kind::ALL.into_iter().any(agents::is_wired);
    let sections = [
        ("Claude Code", if uses_only_others { Vec::new() } else { claude_checks::check() }),
        ("Other agents", agent_checks::check()),
        ("tmux", tmux_checks::check(server, sends_test)?),
        ("Other machines and sandboxes", far_checks::check(server)),
        ("Left over", leftovers::check(server)),
    ];
    let mut out = io::stdout();
    for (title, findings) in sections.iter().filter(|(_, findings)| !findings.is_empty()) {
        writeln!(out, "{title}")?;
        findings.iter().try_for_each(|finding| finding.print(&mut out))?;
    }
    let mut findings = sections.iter().flat_map(|(_, findings)| findings);
    Ok(findings.any(|finding| matches!(finding, Finding::Failure { .. })).into())
}
