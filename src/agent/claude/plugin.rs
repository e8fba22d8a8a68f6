//! Our plugin for Claude Code: its files, which the binary carries, and what Claude Code has recorded of it.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;

use super::config_dir;
use crate::system::{replace_file, xdg_dir};

pub const MARKETPLACE: &str = "claude-status";
/// Claude Code reserves plugin names that start with `claude-`.
pub const ID: &str = "tmux-status@claude-status";
/// The second plugin, which has the skills for `claude-sessions` and no hooks.
pub const SKILLS_ID: &str = "tmux-sessions@claude-status";
pub const LAUNCHER: &str = "plugin/hook.sh";

macro_rules! embed {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../../../", $path)))),*] };
}

/// The manifests come last, so that they never name a file that is not there yet.
const FILES: &[(&str, &str)] = embed![
    "plugin/hook.sh",
    "plugin/hooks-interrupt.json",
    "plugin/sessions/skills/delegate/SKILL.md",
    "plugin/sessions/skills/panes/SKILL.md",
    "plugin/sessions/.claude-plugin/plugin.json",
    "hooks.json",
    ".claude-plugin/plugin.json",
    ".claude-plugin/marketplace.json",
];

/// Where the launcher looks for the binary, and where all that we install is kept.
pub fn data_dir() -> PathBuf {
    xdg_dir("XDG_DATA_HOME", ".local/share")
}

/// The plugin, which is also its own marketplace.
pub fn folder() -> PathBuf {
    data_dir().join("marketplace")
}

/// Brings [`folder`] up to date and returns it. Running sessions and other writers never see half a file.
pub fn write_files() -> Result<PathBuf> {
    for (path, text) in outdated_files() {
        let mode = if text.starts_with("#!") { 0o755 } else { 0o644 };
        replace_file(&path, text.as_bytes(), Permissions::from_mode(mode))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(folder())
}

/// The arguments that make `claude` load both plugins, less those that it loads anyway.
/// The skills are also left out if the user has installed and then disabled them.
pub fn launch_arguments() -> Result<Vec<String>> {
    let mut folders = Vec::new();
    if !is_enabled() {
        folders.push(folder());
    }
    if installed_version_of(SKILLS_ID).is_none() {
        folders.push(folder().join("plugin/sessions"));
    }
    if !folders.is_empty() {
        write_files()?;
    }
    Ok(folders.iter().map(|folder| format!("--plugin-dir={}", folder.display())).collect())
}

pub fn files_are_current() -> bool {
    outdated_files().next().is_none()
}

/// Whether a plain `claude` loads the plugin. A project's own settings are not consulted.
pub fn is_enabled() -> bool {
    is_switched_on() && installed_version().is_some() && marketplace_folder().is_some_and(|it| it.is_dir())
}

pub fn is_switched_on() -> bool {
    settings().is_ok_and(|settings| settings["enabledPlugins"][ID] == true)
}

/// The version that is installed for the user, as opposed to one project.
pub fn installed_version() -> Option<String> {
    installed_version_of(ID)
}

pub fn installed_version_of(id: &str) -> Option<String> {
    let installed = read("plugins/installed_plugins.json").ok()?;
    let install = installed["plugins"][id].as_array()?.iter().find(|install| install["scope"] == "user")?;
    install["version"].as_str().map(String::from)
}

/// Where Claude Code reads our marketplace: [`folder`], unless the user added it from somewhere else.
pub fn marketplace_folder() -> Option<PathBuf> {
    read("plugins/known_marketplaces.json").ok()?[MARKETPLACE]["installLocation"].as_str().map(PathBuf::from)
}

/// The user's settings.json, which only Claude Code ever writes.
pub fn settings() -> Result<Value> {
    read("settings.json")
}

fn outdated_files() -> impl Iterator<Item = (PathBuf, &'static str)> {
    let files = FILES.iter().map(|&(name, text)| (folder().join(name), text));
    files.filter(|(path, text)| !fs::read(path).is_ok_and(|found| found == text.as_bytes()))
}

/// A missing or empty file reads as null.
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
