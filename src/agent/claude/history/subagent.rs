//! A session's subagents: a transcript and a meta file each.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::event::{ConversationEvent, EventKind};
use super::locate::{session_id, subagent_dir, subagent_transcripts};
use super::reader::Reader;
use super::record::ParsedLine;
use super::role::LineRole;
use super::stats::Stats;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SubagentStatus {
    Running,
    Done,
    Failed,
    Stopped,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Meta {
    agent_type: Option<String>,
    description: Option<String>,
    model: Option<String>,
    finished: Option<bool>,
}

pub struct Subagent {
    pub id: String,
    pub stats: Stats,
    /// The last thing that it said or did.
    pub latest: Option<ConversationEvent>,
    /// When its transcript last changed, in Unix seconds.
    pub modified: i64,
    prompt: String,
    meta: Meta,
    /// What its last message implies.
    outcome: SubagentStatus,
    reader: Reader,
}

impl Subagent {
    fn new(path: &Path) -> Subagent {
        Subagent {
            id: session_id(path).trim_start_matches("agent-").into(),
            stats: Stats::default(),
            latest: None,
            modified: 0,
            prompt: String::new(),
            meta: Meta::default(),
            outcome: SubagentStatus::Running,
            reader: Reader::new(path),
        }
    }

    pub fn description(&self) -> &str {
        self.meta.description.as_deref().unwrap_or(&self.prompt)
    }

    pub fn agent_type(&self) -> &str {
        self.meta.agent_type.as_deref().unwrap_or_default()
    }

    pub fn model(&self) -> &str {
        if self.stats.model.is_empty() {
            self.meta.model.as_deref().unwrap_or_default()
        } else {
            &self.stats.model
        }
    }

    pub fn status(&self) -> SubagentStatus {
        match self.outcome {
            SubagentStatus::Running if self.meta.finished == Some(true) => SubagentStatus::Done,
            outcome => outcome,
        }
    }

    fn refresh(&mut self, path: &Path, each: &mut impl FnMut(&str, ConversationEvent)) {
        if self.reader.is_stale() {
            *self = Subagent::new(path);
        }
        self.modified = path.metadata().map_or(self.modified, |file| file.mtime());
        let meta = fs::read(path.with_extension("meta.json")).ok();
        if let Some(meta) = meta.and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            self.meta = meta;
        }
        // A file that has just been removed keeps its last figures.
        let _ = self.reader.read(|line| {
            let Some(record) = line.parse(&ParsedLine::EVENTFUL) else { return };
            self.stats.add(&record);
            self.outcome = status_after(&record).unwrap_or(self.outcome);
            for event in record.events() {
                if event.kind == EventKind::Prompt && self.prompt.is_empty() {
                    self.prompt.clone_from(&event.text);
                }
                if !matches!(event.kind, EventKind::Prompt | EventKind::Result) {
                    self.latest = Some(event.clone());
                }
                each(&self.id, event);
            }
        });
    }
}

/// What a line implies about its subagent, if anything.
fn status_after(record: &ParsedLine) -> Option<SubagentStatus> {
    match record.role() {
        LineRole::ApiError => Some(SubagentStatus::Failed),
        LineRole::Interrupt => Some(SubagentStatus::Stopped),
        LineRole::Reply if record.message.stop_reason.text() == "end_turn" => Some(SubagentStatus::Done),
        LineRole::Prompt | LineRole::Reply | LineRole::ToolResult => Some(SubagentStatus::Running),
        _ => None,
    }
}

#[derive(Default)]
pub struct Subagents(BTreeMap<PathBuf, Subagent>);

impl Subagents {
    /// Reads what is new, passing each event to `each` with its subagent's id.
    pub fn refresh(&mut self, transcript: &Path, mut each: impl FnMut(&str, ConversationEvent)) {
        for path in subagent_transcripts(transcript) {
            self.0.entry(path.clone()).or_insert_with(|| Subagent::new(&path)).refresh(&path, &mut each);
        }
    }

    /// In the order in which they started.
    pub fn list(&self) -> Vec<&Subagent> {
        let mut all: Vec<_> = self.0.values().collect();
        all.sort_by_key(|agent| agent.stats.started.unwrap_or(i64::MAX));
        all
    }

    /// The folders whose changes call for a refresh.
    pub fn folders(&self, transcript: &Path) -> Vec<PathBuf> {
        let mut folders = vec![subagent_dir(transcript)];
        folders.extend(self.0.keys().filter_map(|path| path.parent()).map(Path::to_owned));
        folders.dedup();
        folders
    }
}
