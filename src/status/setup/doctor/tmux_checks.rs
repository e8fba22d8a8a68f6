//! From the tmux server to the tab.

use anyhow::Result;

use super::finding::{Finding, check_version, failure, ok, warning};
use super::session_checks;
use crate::badge::Registry;
use crate::tmux::plugin::keys::{self, KeyUse};
use crate::tmux::plugin::{self, BADGE_FORMAT, tabs};
use crate::tmux::{Server, format};

const LOAD: &str = "claude-status load";

pub fn check(server: &Server, sends_test: bool) -> Result<Vec<Finding>> {
    let (major, minor) = match server.version() {
        Ok(version) => version,
        Err(_) if !Registry::can_reach_tmux() && Registry::may_report_to_terminal() => {
            return Ok(vec![ok("sessions report through this terminal, to the tmux that you come from")]);
        }
        Err(_) if !server.can_exist() => {
            let what = "there is no tmux here, and sessions do not report through this terminal";
            return Ok(vec![warning(what, "if you come from a tmux pane, set CLAUDE_STATUS_RELAY=on here")]);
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
    findings.extend(session_checks::notifications(server, sends_test)?);
    findings.extend(session_checks::sessions(server)?);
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
        findings.insert(0, ok(format!("the keys after the prefix are {}", in_use.join(", "))));
    }
    Ok(findings)
}
