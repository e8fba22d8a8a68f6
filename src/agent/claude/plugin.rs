//! Our two plugins for Claude Code: what it has recorded of them, and its `claude plugin` command.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::agent::claude::{config_dir, plugin_files, program};

pub const MARKETPLACE: &str = "claude-status";
/// The plugin with the hooks. Claude Code reserves plugin names that start with `claude-`.
pub const ID: &str = "tmux-status@claude-status";
/// The plugin with the skills for `claude-sessions`.
pub const SKILLS_ID: &str = "tmux-sessions@claude-status";

/// The arguments that make `claude` load both plugins, less those that it loads anyway.
/// The skills are also left out if the user has installed and then disabled them.
pub fn launch_arguments() -> Result<Vec<String>> {
    let mut folders = Vec::new();
    if !is_enabled() {
        folders.push(plugin_files::write_hooks(None)?);
    }
    if installed_version(SKILLS_ID).is_none() {
        folders.push(plugin_files::write_skills()?);
    }
    Ok(folders.iter().map(|folder| format!("--plugin-dir={}", folder.display())).collect())
}

/// Whether a plain `claude` runs our hooks. A project's own settings are not consulted.
pub fn is_enabled() -> bool {
    is_switched_on()
        && (is_declared() || installed_version(ID).is_some())
        && marketplace_folder(MARKETPLACE).is_some_and(|folder| folder.is_dir())
}

pub fn is_switched_on() -> bool {
    settings().is_ok_and(|settings| settings["enabledPlugins"][ID] == true)
}

pub fn are_all_hooks_disabled() -> bool {
    settings().is_ok_and(|settings| settings["disableAllHooks"] == true)
}

/// The version that is installed for the user, as opposed to one project.
pub fn installed_version(id: &str) -> Option<String> {
    let installed = read("plugins/installed_plugins.json").ok()?;
    let install = installed["plugins"][id].as_array()?.iter().find(|install| install["scope"] == "user")?;
    install["version"].as_str().map(String::from)
}

/// The folder from which Claude Code reads a marketplace.
pub fn marketplace_folder(name: &str) -> Option<PathBuf> {
    let known = read("plugins/known_marketplaces.json").unwrap_or_default();
    known[name]["installLocation"].as_str().map(PathBuf::from).or_else(|| declared_folder(name))
}

/// The settings that make Claude Code install the plugin by itself as it starts.
pub fn declaration() -> Value {
    json!({
        "enabledPlugins": { ID: true },
        "extraKnownMarketplaces": {
            MARKETPLACE: { "source": { "source": "directory", "path": plugin_files::folder().to_string_lossy() } },
        },
    })
}

/// Whether the user's settings have the [`declaration`].
fn is_declared() -> bool {
    is_switched_on() && declared_folder(MARKETPLACE).is_some()
}

fn declared_folder(marketplace: &str) -> Option<PathBuf> {
    settings().ok()?["extraKnownMarketplaces"][marketplace]["source"]["path"].as_str().map(PathBuf::from)
}

/// The user's settings.json, which we change only through [`command`].
pub fn settings_file() -> PathBuf {
    config_dir().join("settings.json")
}

pub fn settings() -> Result<Value> {
    read("settings.json")
}

/// Runs `claude plugin` with these arguments.
pub fn command(arguments: &[impl AsRef<OsStr>]) -> Result<()> {
    let program = program::find()?;
    let mut command = Command::new(&program);
    // Outside any project, so that no project's settings apply.
    command.arg("plugin").args(arguments).current_dir("/").stdin(Stdio::null());
    let output = command.output().with_context(|| format!("cannot run {}", program.display()))?;
    let words: Vec<_> = arguments.iter().map(|word| word.as_ref().to_string_lossy()).collect();
    ensure!(
        output.status.success(),
        "`claude plugin {}` failed: {}",
        words.join(" "),
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim()
    );
    Ok(())
}

/// A JSON file of the config folder. One that is missing or empty reads as null.
fn read(name: &str) -> Result<Value> {
    let path = config_dir().join(name);
    let text = match fs::read_to_string(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        text => text.with_context(|| format!("cannot read {}", path.display()))?,
    };
    match text.trim_start_matches('\u{feff}').trim_end() {
        "" => Ok(Value::Null),
        json => serde_json::from_str(json).with_context(|| format!("{} is not valid JSON", path.display())),
    }
}
