//! Claude Code's settings: the one that we add, and one of the user's that we build on.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::agent::claude;
use crate::agent::claude::history::stable_hash;
use crate::sessions::core::config;
use crate::system;

const AGENTS_MD: &str = "cc-plugin-agents-md@builtin";

pub fn flag(reads_agents_md: bool) -> String {
    format!("--settings={}", ours(reads_agents_md))
}

/// Claude Code takes only the last `--settings`, so ours have to join any that the user gives.
pub fn join(arguments: &[String], folder: &Path, reads_agents_md: bool) -> Result<Vec<String>> {
    let join = |theirs: &str| joined(theirs, folder, &ours(reads_agents_md));
    let word = |(index, word): (usize, &String)| match word.strip_prefix("--settings=") {
        Some(theirs) => Ok(format!("--settings={}", join(theirs)?)),
        None if arguments[..index].last().is_some_and(|flag| flag == "--settings") => join(word),
        None => Ok(word.clone()),
    };
    arguments.iter().enumerate().map(word).collect()
}

/// The user's own limit on the context, if they have set one.
pub fn compact_window(folder: &Path) -> Option<u64> {
    let of_project = [".claude/settings.local.json", ".claude/settings.json"].map(|name| folder.join(name));
    let mut files = of_project.into_iter().chain([claude::config_dir().join("settings.json")]);
    files.find_map(|file| read(&file)?["autoCompactWindow"].as_u64())
}

fn ours(reads_agents_md: bool) -> Value {
    let files = if reads_agents_md { "claude-md-and-agents-md" } else { "claude-md" };
    json!({"pluginConfigs": {AGENTS_MD: {"options": {"instructionFiles": files}}}})
}

/// What cannot be read is passed on as it is, for Claude Code to report.
fn joined(theirs: &str, folder: &Path, ours: &Value) -> Result<String> {
    if let Ok(inline) = serde_json::from_str(theirs) {
        return Ok(add(inline, ours).map_or(theirs.into(), |all| all.to_string()));
    }
    let file = folder.join(theirs);
    let Some(all) = read(&file).and_then(|settings| add(settings, ours)) else { return Ok(theirs.into()) };
    ensure!(
        !depends_on_its_place(&all),
        "{theirs} may hold paths that start at its own folder, so a copy cannot stand in for it; add this to it: {ours}"
    );
    // A private copy, since a file may hold secrets and anyone can read a command line.
    let copy =
        config::state_dir().join(format!("settings/{:016x}.json", stable_hash(&file.to_string_lossy())));
    system::replace_file(&copy, all.to_string().as_bytes(), Permissions::from_mode(0o600))
        .with_context(|| format!("cannot write {}", copy.display()))?;
    Ok(copy.to_string_lossy().into())
}

/// `None` if the user has made that choice already.
fn add(mut settings: Value, ours: &Value) -> Option<Value> {
    let plugins = settings.as_object_mut()?.entry("pluginConfigs").or_insert(json!({})).as_object_mut()?;
    plugins.insert(AGENTS_MD.into(), ours["pluginConfigs"][AGENTS_MD].clone()).is_none().then_some(settings)
}

/// In a rule such as `Read(/secrets/**)`, one slash means the folder of the settings file.
fn depends_on_its_place(settings: &Value) -> bool {
    settings["permissions"].to_string().replace("(//", "").contains("(/")
        || settings["sandbox"]["filesystem"].is_object()
}

fn read(file: &Path) -> Option<Value> {
    // A pipe would have nothing left for Claude Code.
    let text = file.is_file().then(|| fs::read_to_string(file))?.ok()?;
    serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()
}
