//! Claude Code's settings: the one that we add to a session, and those of the user's that we build on.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const AGENTS_MD: &str = "cc-plugin-agents-md@builtin";

/// What to give Claude Code as `--settings`.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub enum Settings {
    /// JSON or a path, to stand on the command line.
    Argument(String),
    /// JSON from a file of the user's. It may hold secrets, and anyone can read a command line.
    PrivateFile(String),
}

/// Claude Code takes only one `--settings`, so our choice about `AGENTS.md` is added to the user's, if they give any.
/// What cannot be read is passed on as it is, for Claude Code to report.
pub fn merge(theirs: Option<&str>, folder: &Path, reads_agents_md: bool) -> Result<Settings> {
    let files = if reads_agents_md { "claude-md-and-agents-md" } else { "claude-md" };
    let ours = json!({"pluginConfigs": {AGENTS_MD: {"options": {"instructionFiles": files}}}});
    let Some(theirs) = theirs else { return Ok(Settings::Argument(ours.to_string())) };
    if let Ok(inline) = serde_json::from_str(theirs) {
        return Ok(Settings::Argument(add(inline, &ours).map_or(theirs.into(), |all| all.to_string())));
    }
    let Some(all) = read(&folder.join(theirs)).and_then(|settings| add(settings, &ours)) else {
        return Ok(Settings::Argument(theirs.into()));
    };
    ensure!(
        !has_relative_rules(&all),
        "{theirs} may hold paths that start at its own folder, so a copy cannot stand in for it; add this to it: {ours}"
    );
    Ok(Settings::PrivateFile(all.to_string()))
}

/// The user's own limit on the context, if they have set one.
pub fn compact_window(folder: &Path, config_dir: &Path) -> Option<u64> {
    let of_project = [".claude/settings.local.json", ".claude/settings.json"].map(|name| folder.join(name));
    let mut files = of_project.into_iter().chain([config_dir.join("settings.json")]);
    files.find_map(|file| read(&file)?["autoCompactWindow"].as_u64())
}

/// The files that a session in this folder reads only once, as it starts.
pub fn read_at_start(folder: &Path) -> Vec<PathBuf> {
    let config_dir = super::config_dir();
    let of_account = ["CLAUDE.md", "settings.json", ".credentials.json", "plugins/installed_plugins.json"];
    let of_project = [".mcp.json", ".claude/settings.json", ".claude/settings.local.json"];
    let instructions = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md"];
    let mut files = of_account.map(|name| config_dir.join(name)).to_vec();
    files.extend(of_project.map(|name| folder.join(name)));
    files.extend(folder.ancestors().flat_map(|folder| instructions.map(|name| folder.join(name))));
    files
}

/// `None` if the user has made that choice already.
fn add(mut settings: Value, ours: &Value) -> Option<Value> {
    let plugins = settings.as_object_mut()?.entry("pluginConfigs").or_insert(json!({})).as_object_mut()?;
    plugins.insert(AGENTS_MD.into(), ours["pluginConfigs"][AGENTS_MD].clone()).is_none().then_some(settings)
}

/// In a rule such as `Read(/secrets/**)`, one slash means the folder of the settings file.
fn has_relative_rules(settings: &Value) -> bool {
    settings["permissions"].to_string().replace("(//", "").contains("(/")
        || settings["sandbox"]["filesystem"].is_object()
}

fn read(file: &Path) -> Option<Value> {
    // Reading a pipe would leave nothing in it for Claude Code.
    if !file.is_file() {
        return None;
    }
    serde_json::from_str(fs::read_to_string(file).ok()?.trim_start_matches('\u{feff}')).ok()
}
