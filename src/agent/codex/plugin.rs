//! Our plugin for Codex, and the commands that add and remove it.
//!
//! Codex asks for trust again when any file of a plugin changes. So these hold no version of ours, and must stay as
//! they are.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::home::Home;
use crate::agent::claude::plugin_files::data_dir;
use crate::agent::wiring::{Wiring, hook_command, hooks_file};

const HOOKS: [&str; 2] = ["UserPromptSubmit", "PermissionRequest"];
const MARKETPLACE: &str = "claude-status-codex";
const PLUGIN: &str = "tmux-badge@claude-status-codex";

pub fn wiring(program: &Path) -> Wiring {
    let marketplace = json!({ "name": MARKETPLACE, "plugins": [{ "name": "tmux-badge", "source": "./" }] });
    let manifest = json!({ "name": "tmux-badge", "version": "1.0.0", "hooks": "./hooks.json" });
    let files = vec![
        (folder().join("hooks.json"), hooks_file(&HOOKS, &hook_command(program, "codex"))),
        (folder().join(".codex-plugin/plugin.json"), format!("{manifest:#}\n")),
        (folder().join(".claude-plugin/marketplace.json"), format!("{marketplace:#}\n")),
    ];
    let next = r#"Its next start says "Hooks need review". Choose "Trust all and continue"."#;
    Wiring { root: folder(), files, next }
}

/// The arguments for each `codex` command that adds the plugin.
pub fn add_commands() -> [Vec<String>; 2] {
    [words(&["plugin", "marketplace", "add", &folder().to_string_lossy()]), words(&["plugin", "add", PLUGIN])]
}

pub fn remove_commands() -> [Vec<String>; 2] {
    [words(&["plugin", "remove", PLUGIN]), words(&["plugin", "marketplace", "remove", MARKETPLACE])]
}

pub fn config_path() -> PathBuf {
    Home::of_process(std::process::id()).config_path()
}

pub fn is_added() -> bool {
    config_holds(&format!(r#"[plugins."{PLUGIN}"]"#))
}

pub fn is_trusted() -> bool {
    config_holds(&format!(r#"[hooks.state."{PLUGIN}:"#))
}

/// Whether the user's own choice of title leaves out the spinner, or does not put it first.
pub fn title_lacks_spinner() -> bool {
    let config = fs::read_to_string(config_path()).unwrap_or_default();
    let settings: String = config.lines().filter_map(|line| line.split('#').next()).collect();
    let Some((_, rest)) = settings.split_once("terminal_title") else { return false };
    let first_item = rest.split([',', ']']).next().unwrap_or_default();
    !first_item.contains("activity") && !first_item.contains("spinner")
}

fn folder() -> PathBuf {
    data_dir().join("agents/codex")
}

fn config_holds(table: &str) -> bool {
    fs::read_to_string(config_path())
        .is_ok_and(|config| config.lines().any(|it| it.trim().starts_with(table)))
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| word.to_string()).collect()
}
