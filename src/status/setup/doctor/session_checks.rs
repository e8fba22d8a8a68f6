//! The sessions of a server, its watcher, and its notifications.

use anyhow::Result;

use super::finding::{Finding, failure, ok, warning};
use crate::badge::{self, Registry};
use crate::status::notify_check::{Mistake, Settings};
use crate::status::setup::claude_code;
use crate::system::{self, process::lineage};
use crate::text::age;
use crate::tmux::{PaneId, Server};

pub fn notifications(server: &Server, sends_test: bool) -> Result<Vec<Finding>> {
    let settings = Settings::read(server)?;
    let mistakes = settings.mistakes().into_iter();
    let mut findings: Vec<_> = mistakes.map(|Mistake { what, fix }| warning(what, fix)).collect();
    match settings.channels.join(", ") {
        none if none.is_empty() && sends_test => {
            findings
                .push(failure("notifications are off, so no test was sent", "tmux set -g @claude_notify on"));
        }
        none if none.is_empty() => findings.push(ok("notifications are off")),
        channels if findings.is_empty() => findings.push(ok(format!("notifications go to: {channels}"))),
        _ => {}
    }
    if sends_test {
        findings.extend(settings.channels.iter().map(|channel| match settings.send_test(server, channel) {
            Ok(()) => ok(format!("sent a test to {channel}")),
            Err(error) => failure(
                format!("the test to {channel} failed: {error:#}"),
                "mend that, or use another channel",
            ),
        }));
    }
    Ok(findings)
}

pub fn sessions(server: &Server) -> Result<Vec<Finding>> {
    if let Err(error) = badge::folder(server) {
        return Ok(vec![failure(error.to_string(), "remove it")]);
    }
    let server_pid = server.pid()?;
    let registry = Registry::new(server, server_pid);
    let owners: Vec<u32> = registry.records().iter().map(|record| record.owner.process.pid).collect();
    let mut findings = Vec::new();
    if !registry.is_watched() {
        findings.push(warning("the server's watcher is not running", "claude-status load"));
    }
    for (process, pane) in claude_code::live_sessions() {
        // A Claude that another has started belongs to the badge of that one.
        let ancestors: Vec<u32> = lineage(process.pid).map(|ancestor| ancestor.process.pid).collect();
        if let Some(name) = pane.and_then(|pane| server.pane_name(pane))
            && ancestors.contains(&server_pid)
            && !owners.iter().any(|owner| ancestors.contains(owner))
        {
            let fix = "claude-status load. If that does not help, restart it";
            findings.push(warning(format!("the Claude in {name} has not been noticed"), fix));
        }
    }
    if findings.is_empty() {
        findings.push(ok(format!("sessions that report: {}", badge::list(server)?.len())));
    }
    if let Some((time, error)) = badge::last_error(server) {
        let ago = age(system::now().saturating_sub(time) / 1000);
        let what = format!("something failed {ago} ago: {}", with_pane_names(server, &error));
        findings.push(warning(what, "if a badge is wrong, run claude-status explain in its pane"));
    }
    Ok(findings)
}

/// Users do not see a pane's id, such as `%3`.
fn with_pane_names(server: &Server, text: &str) -> String {
    let named = |word: &str| {
        let id = word.trim_end_matches(':');
        Some(word.replace(id, &server.pane_name(id.parse::<PaneId>().ok()?)?))
    };
    text.split(' ').map(|word| named(word).unwrap_or_else(|| word.to_owned())).collect::<Vec<_>>().join(" ")
}
