//! Task lists: `tasks/<session id or list name>/<n>.json`.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::locate::entries;
use crate::ansi;

pub const HOW_TO_ENABLE: &str =
    "Current models have no task tools unless Claude starts with CLAUDE_CODE_ENABLE_TODO_TOOLS=1.";

const CRITERIA: &str = "acceptance_criteria";
const WORK_LOG: &str = "work_log";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all(deserialize = "camelCase"))]
pub struct Task {
    #[serde(deserialize_with = "text")]
    pub id: String,
    #[serde(deserialize_with = "text")]
    pub subject: String,
    #[serde(deserialize_with = "text")]
    pub description: String,
    /// `pending`, `in_progress` or `completed`.
    #[serde(deserialize_with = "text")]
    pub status: String,
    pub active_form: Option<String>,
    pub owner: Option<String>,
    #[serde(deserialize_with = "texts")]
    pub blocks: Vec<String>,
    #[serde(deserialize_with = "texts")]
    pub blocked_by: Vec<String>,
    pub metadata: Option<Map<String, Value>>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Criterion {
    pub description: String,
    pub done: bool,
}

impl Task {
    pub fn is_completed(&self) -> bool {
        self.status == "completed"
    }

    pub fn is_deleted(&self) -> bool {
        self.status == "deleted"
    }

    pub fn is_in_progress(&self) -> bool {
        self.status == "in_progress"
    }

    /// Metadata is whatever the model wrote, so criteria may be objects or plain strings.
    pub fn criteria(&self) -> Vec<Criterion> {
        let criterion = |item: &Value| Criterion {
            description: plain(first_of(item, &["description", "text", "criterion"]).unwrap_or(item)),
            done: first_of(item, &["done", "completed", "met"]) == Some(&Value::Bool(true)),
        };
        self.listed(CRITERIA).iter().map(criterion).collect()
    }

    pub fn work_log(&self) -> Vec<String> {
        let entry = |item: &Value| match item.as_object() {
            Some(members) => {
                let (times, rest): (Vec<_>, Vec<_>) =
                    members.iter().partition(|(key, _)| key.starts_with("time"));
                times.into_iter().chain(rest).map(|(_, value)| plain(value)).collect::<Vec<_>>().join("  ")
            }
            None => plain(item),
        };
        self.listed(WORK_LOG).iter().map(entry).collect()
    }

    /// The metadata other than criteria and work log.
    pub fn other_metadata(&self) -> Vec<(&str, String)> {
        let others =
            self.metadata.iter().flatten().filter(|(key, _)| ![CRITERIA, WORK_LOG].contains(&key.as_str()));
        others.map(|(key, value)| (key.as_str(), plain(value))).collect()
    }

    fn listed(&self, key: &str) -> &[Value] {
        self.metadata.as_ref().and_then(|metadata| metadata.get(key)).map_or(&[], as_list)
    }
}

/// The folder of a session's list, or of one named with `CLAUDE_CODE_TASK_LIST_ID`.
pub fn dir(config_dir: &Path, list: &str) -> PathBuf {
    let name = list.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_', "-");
    config_dir.join("tasks").join(name)
}

/// Whether the folder once held tasks that Claude Code has since removed.
pub fn was_used(dir: &Path) -> bool {
    dir.join(".highwatermark").exists()
}

/// Each task file's id, with its task unless the file is damaged or half written.
pub fn read(dir: &Path) -> Vec<(String, Option<Task>)> {
    let files = entries(dir).filter(|path| path.extension().is_some_and(|extension| extension == "json"));
    let load = |path: PathBuf| {
        let id = path.file_stem()?.to_str().filter(|stem| !stem.starts_with('.'))?.to_owned();
        let bytes = fs::read(&path).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let task = serde_json::from_str::<Task>(text.trim_start_matches('\u{feff}')).ok();
        Some((id.clone(), task.map(|task| if task.id.is_empty() { Task { id, ..task } } else { task })))
    };
    files.filter_map(load).collect()
}

fn first_of<'a>(item: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    keys.iter().find_map(|key| item.get(key))
}

fn as_list(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        single => std::slice::from_ref(single),
    }
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => ansi::plain(text),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Value::deserialize(deserializer).map(|value| plain(&value))
}

fn texts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Value::deserialize(deserializer).map(|value| as_list(&value).iter().map(plain).collect())
}
