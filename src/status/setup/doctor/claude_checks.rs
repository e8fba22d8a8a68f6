//! From Claude Code's settings to the binary that its hooks run.

use std::path::PathBuf;

use super::finding::{Finding, VERSION, check_version, failure, ok, warning};
use crate::agent::claude::config_dir;
use crate::agent::claude::plugin::{self, ID};
use crate::agent::claude::plugin_files::{self, data_dir};
use crate::status::setup::{claude_code, links};
use crate::system::which;
use crate::text::short_path;

const SETUP: &str = "claude-status setup";

pub fn check() -> Vec<Finding> {
    [settings(), Some(plugin()), Some(binary()), command(links::STATUS), command(links::SESSIONS)]
        .into_iter()
        .flatten()
        .collect()
}

fn settings() -> Option<Finding> {
    if let Err(error) = plugin::settings() {
        return Some(failure(format!("{error:#}"), "repair that file"));
    }
    plugin::are_all_hooks_disabled().then(|| {
        let fix = format!("remove disableAllHooks from {}", short_path(&plugin::settings_file()));
        failure("all hooks are switched off", fix)
    })
}

fn plugin() -> Finding {
    let installed = plugin::installed_version(ID);
    let is_ours = claude_code::has_our_marketplace();
    if installed.is_none() && !plugin::is_enabled() {
        failure(format!("the plugin is not installed in {}", short_path(&config_dir())), SETUP)
    } else if !plugin::is_switched_on() {
        failure("the plugin is disabled", format!("claude plugin enable {ID}"))
    } else if !plugin::is_enabled() {
        failure("the plugin's marketplace is gone", SETUP)
    } else if is_ours && !plugin_files::are_present() {
        failure("the plugin's files are missing", SETUP)
    } else if is_ours && !plugin_files::are_current(&hook_binary()) {
        warning("the plugin's files are from another build of claude-status", SETUP)
    } else if let Some(version) = installed.filter(|version| !is_ours && version != VERSION) {
        warning(
            format!("the plugin's version is {version}, not {VERSION}"),
            format!("claude plugin update {ID}"),
        )
    } else {
        ok(format!("the plugin {ID} {VERSION} is enabled"))
    }
}

fn hook_binary() -> PathBuf {
    links::named_binary().unwrap_or_else(|| data_dir().join(links::STATUS))
}

fn binary() -> Finding {
    let binary = hook_binary();
    let fix = if links::named_binary().is_some() { "correct or unset CLAUDE_STATUS_BIN" } else { SETUP };
    match check_version(&binary) {
        Ok(name) => ok(format!("hooks run {name}")),
        Err(_) if !binary.exists() && which(links::STATUS).is_some() => {
            warning("hooks find the binary only if it is on Claude Code's PATH", fix)
        }
        Err(fault) => failure(format!("hooks run {fault}"), fix),
    }
}

/// Whether a command can be run by name. `claude-sessions` is optional, so its absence is no fault.
fn command(name: &str) -> Option<Finding> {
    let Some(found) = which(name) else {
        let folder = links::commands_dir();
        let fix = if folder.join(name).exists() {
            format!("add {} to PATH", short_path(&folder))
        } else {
            SETUP.into()
        };
        return match data_dir().join(name).exists() {
            true => Some(warning(format!("{name} is not on PATH"), fix)),
            false => (name != links::STATUS)
                .then(|| ok(format!("{name} is not installed; scripts/install adds it"))),
        };
    };
    Some(match check_version(&found) {
        Ok(_) => ok(format!("{name} is on PATH")),
        Err(fault) => warning(format!("PATH has {fault}"), "upgrade or remove it"),
    })
}
