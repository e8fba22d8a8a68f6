//! From Claude Code's settings to the binary that its hooks run.

use super::{Finding, broken, doubtful, fine, of_this_version};
use crate::agent::claude::config_dir;
use crate::agent::claude::plugin::{self, ID, data_dir};
use crate::status::setup::{VERSION, claude_code, links};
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
    match plugin::settings() {
        Err(error) => Some(broken(format!("{error:#}"), "repair that file")),
        Ok(settings) => (settings["disableAllHooks"] == true).then(|| {
            let file = short_path(&config_dir().join("settings.json"));
            broken("all hooks are switched off", format!("remove disableAllHooks from {file}"))
        }),
    }
}

fn plugin() -> Finding {
    let Some(version) = plugin::installed_version() else {
        return broken(format!("the plugin is not installed in {}", short_path(&config_dir())), SETUP);
    };
    if !plugin::is_switched_on() {
        broken("the plugin is disabled", format!("claude plugin enable {ID}"))
    } else if !plugin::is_enabled() {
        broken("the plugin's marketplace is gone", SETUP)
    } else if claude_code::has_our_marketplace() && (version != VERSION || !plugin::files_are_current()) {
        broken("the plugin's files are missing or out of date", SETUP)
    } else if version != VERSION {
        doubtful(
            format!("the plugin's version is {version}, not {VERSION}"),
            format!("claude plugin update {ID}"),
        )
    } else {
        fine(format!("the plugin {ID} {version} is enabled"))
    }
}

fn binary() -> Finding {
    let (binary, fix) = match links::named_binary() {
        Some(binary) => (binary, "correct or unset CLAUDE_STATUS_BIN"),
        None => (data_dir().join(links::STATUS), SETUP),
    };
    match of_this_version(&binary) {
        Ok(name) => fine(format!("hooks run {name}")),
        Err(_) if !binary.exists() && which(links::STATUS).is_some() => {
            doubtful("hooks find the binary only if it is on Claude Code's PATH", fix)
        }
        Err(fault) => broken(format!("hooks run {fault}"), fix),
    }
}

/// Not being installed is no fault: `claude-status` stands alone.
fn command(name: &str) -> Option<Finding> {
    let Some(found) = which(name) else {
        let folder = links::commands_dir();
        let fix = if folder.join(name).exists() {
            format!("add {} to PATH", short_path(&folder))
        } else {
            SETUP.into()
        };
        return match data_dir().join(name).exists() {
            true => Some(doubtful(format!("{name} is not on PATH"), fix)),
            false => (name != links::STATUS)
                .then(|| fine(format!("{name} is not installed; scripts/install adds it"))),
        };
    };
    Some(match of_this_version(&found) {
        Ok(_) => fine(format!("{name} is on PATH")),
        Err(fault) => doubtful(format!("PATH has {fault}"), "upgrade or remove it"),
    })
}
