//! From the tmux server to the tab, and the sessions that run in it.

use anyhow::Result;

use super::finding::{Finding, check_version, failure, ok, warning};
use crate::badge::{self, Entry};
use crate::status::setup::claude_code;
use crate::system::{self, process::lineage};
use crate::text::age;
use crate::tmux::plugin::{
    self, BADGE_FORMAT,
    keys::{self, KeyUse},
    tabs,
};
use crate::tmux::{Server, format};

const LOAD: &str = "claude-status load";

pub fn check(server: &Server) -> Result<Vec<Finding>> {
    let (major, minor) = match server.version() {
        Ok(version) => version,
        Err(_) if !server.can_exist() => {
            return Ok(vec![ok("there is no tmux here, so sessions report through their terminal")]);
        }
        Err(error) => return Ok(vec![failure(error.to_string(), "run this inside tmux")]),
    };
    if (major, minor) < (3, 1) {
        return Ok(vec![failure(format!("the server is tmux {major}.{minor}"), "upgrade to 3.1 or later")]);
    }
    let Some(binary) = plugin::loaded_binary(server)? else {
        return Ok(vec![failure("the badges are not loaded into this server", "claude-status setup --tmux")]);
    };
    let mut findings = vec![match check_version(binary.as_ref()) {
        Ok(name) => ok(format!("the server runs {name}")),
        Err(fault) => failure(format!("the server runs {fault}"), LOAD),
    }];
    findings.push(match plugin::missing_hooks(server)?.join(", ") {
        missing if missing.is_empty() => ok("its hooks are in place"),
        missing => failure(format!("hooks are missing: {missing}"), LOAD),
    });
    findings.extend(status_line(server)?);
    findings.extend(keys(server)?);
    findings.extend(sessions(server)?);
    Ok(findings)
}

fn status_line(server: &Server) -> Result<Vec<Finding>> {
    let fix = match server.is_off(tabs::AUTO_APPEND)? {
        true => format!("add {} to it, or turn {} on", format::expanded(BADGE_FORMAT), tabs::AUTO_APPEND),
        false => LOAD.into(),
    };
    let mut findings = Vec::from(tabs::FORMATS.map(|option| match tabs::draws_badge(server, option) {
        true => ok(format!("{option} draws the badge")),
        false => failure(format!("{option} lacks the badge"), &fix),
    }));
    if server.is_off("status")? {
        findings.push(warning("the status line is hidden", "tmux set -g status on"));
    }
    Ok(findings)
}

fn keys(server: &Server) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    let mut in_use = Vec::new();
    for KeyUse { action, wanted, bound } in keys::uses(server)? {
        match bound {
            Some(key) => in_use.push(format!("{key} {}", action.name)),
            None => {
                let fix = format!("set {} to a free key or to off, then run {LOAD}", action.option);
                findings.push(warning(format!("prefix {wanted} does not run {}", action.name), fix));
            }
        }
    }
    if !in_use.is_empty() {
        findings.insert(0, ok(format!("keys after the prefix: {}", in_use.join(", "))));
    }
    Ok(findings)
}

fn sessions(server: &Server) -> Result<Vec<Finding>> {
    if let Err(error) = badge::folder(server) {
        return Ok(vec![failure(error.to_string(), "remove it")]);
    }
    let (entries, server_pid) = (badge::list(server)?, server.pid()?);
    let owner = |entry: &Entry| entry.record.as_ref().map(|record| record.owner.process.pid);
    let mut findings = Vec::new();
    if entries.iter().any(|entry| entry.record.is_some())
        && !badge::Registry::new(server, server_pid).is_watched()
    {
        findings.push(warning("the server has lost its watcher", LOAD));
    }
    for (process, file) in claude_code::live_sessions() {
        let Some(place) = file.tmux else { continue };
        // A Claude inside another belongs to the outer one's badge.
        let chain: Vec<u32> = lineage(process.pid).map(|ancestor| ancestor.process.pid).collect();
        if chain.contains(&server_pid) && !entries.iter().filter_map(owner).any(|pid| chain.contains(&pid)) {
            let fix = "restart it. If that does not help, see /hooks in it";
            findings.push(warning(format!("the Claude in {place} has not reported"), fix));
        }
    }
    if findings.is_empty() {
        findings.push(ok(format!("panes that report: {}", entries.iter().filter_map(owner).count())));
    }
    if let Some((time, error)) = badge::last_error(server) {
        let ago = age(system::now().saturating_sub(time) / 1000);
        findings.push(warning(
            format!("a hook failed {ago} ago: {error}"),
            "claude-status explain, in that pane",
        ));
    }
    Ok(findings)
}
