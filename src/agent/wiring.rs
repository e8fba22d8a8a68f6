//! The files that make an agent run our hook.

use std::path::{Path, PathBuf};

use serde_json::json;

pub struct Wiring {
    /// The one file or folder that is ours, and holds all of `files`.
    pub root: PathBuf,
    /// In the order in which to write them.
    pub files: Vec<(PathBuf, String)>,
    /// What the user will see next.
    pub next: &'static str,
}

/// A shell command that prints nothing and exits 0, even if the program is gone. Agents put a hook's output into the
/// conversation, and some take its failure for a refusal.
pub fn hook_command(program: &Path, arguments: &str) -> String {
    let quoted = program.to_string_lossy().replace('\'', r"'\''");
    format!("'{quoted}' event {arguments} >/dev/null 2>&1; exit 0")
}

/// A `hooks.json` in the form that several agents share.
pub fn hooks_file(events: &[&str], command: &str) -> String {
    let entry = json!([{ "hooks": [{ "type": "command", "command": command }] }]);
    let mut hooks = json!({});
    for event in events {
        hooks[event] = entry.clone();
    }
    format!("{:#}\n", json!({ "hooks": hooks }))
}
