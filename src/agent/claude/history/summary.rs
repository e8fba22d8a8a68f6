//! What a list of conversations shows, read from as little of each transcript as possible.

use std::collections::HashSet;
use std::io;
use std::ops::ControlFlow;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{Event, EventKind, Reader, Record, project_root, read_backwards, session_id};

/// Claude Code repeats its title lines, so they are nearly always within this many bytes of the end.
const TAIL: u64 = 32 * 1024;
/// A transcript with none this near its end goes by its first prompt.
const FURTHEST: u64 = 8 << 20;
const LONGEST_TITLE: usize = 300;

#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    pub id: String,
    pub path: PathBuf,
    /// The user's name for it, or Claude's, or else a prompt. Untrusted, and empty if there is none.
    pub title: String,
    /// Where the conversation started, and where to resume it.
    pub cwd: Option<PathBuf>,
    /// Unix seconds.
    pub modified: i64,
    pub size: u64,
    pub has_prompt: bool,
}

impl Summary {
    pub fn read(path: &Path) -> io::Result<Summary> {
        let metadata = path.metadata()?;
        // In order of preference.
        let mut titles: [String; 3] = Default::default();
        let mut last_cwd = None;
        read_backwards(path, |line| {
            let has_title = titles.iter().any(|title| !title.is_empty());
            if line.from_end > if has_title { TAIL } else { FURTHEST } {
                return ControlFlow::Break(());
            }
            if last_cwd.is_none() {
                last_cwd = line.parse(&Record::EVENTFUL).as_ref().and_then(cwd_of);
            }
            if let Some(record) = line.parse_title() {
                for (title, field) in
                    titles.iter_mut().zip([record.custom_title, record.ai_title, record.last_prompt])
                {
                    if title.is_empty() {
                        *title = field.text().trim().into();
                    }
                }
            }
            ControlFlow::Continue(())
        })?;

        let mut cwd = last_cwd.and_then(|cwd| project_root(&cwd, path.parent()?));
        let prompt = &mut titles[2];
        if cwd.is_none() || prompt.is_empty() {
            Reader::new(path).read_until(|line| {
                if let Some(record) = line.parse_message() {
                    cwd = cwd.take().or_else(|| cwd_of(&record));
                    if prompt.is_empty() {
                        *prompt = record.prompt().unwrap_or_default();
                    }
                    if !prompt.is_empty() {
                        return ControlFlow::Break(());
                    }
                }
                ControlFlow::Continue(())
            })?;
        }
        Ok(Summary {
            id: session_id(path),
            path: path.into(),
            has_prompt: !prompt.is_empty(),
            title: titles
                .iter()
                .find(|title| !title.is_empty())
                .map(|title| shorten(title))
                .unwrap_or_default(),
            cwd,
            modified: metadata.mtime(),
            size: metadata.len(),
        })
    }
}

fn shorten(title: &str) -> String {
    title.chars().take(LONGEST_TITLE).collect()
}

fn cwd_of(record: &Record) -> Option<PathBuf> {
    Some(record.cwd.text()).filter(|cwd| !cwd.is_empty()).map(|cwd| cwd.as_ref().into())
}

/// Summaries of those transcripts that can be read, newest first. It uses every core.
pub fn summaries(transcripts: &[PathBuf]) -> Vec<Summary> {
    let mut all: Vec<Summary> = transcripts.par_iter().filter_map(|path| Summary::read(path).ok()).collect();
    all.sort_by(|a, b| b.modified.cmp(&a.modified).then_with(|| a.id.cmp(&b.id)));
    all
}

/// Counts a transcript's prompts and replies.
pub struct MessageCounter {
    reader: Reader,
    keys: HashSet<u64>,
}

impl MessageCounter {
    pub fn new(path: &Path) -> Self {
        Self { reader: Reader::new(path), keys: HashSet::new() }
    }

    /// The first call reads the whole file, and later ones what is new.
    pub fn count(&mut self) -> io::Result<usize> {
        if self.reader.is_stale() {
            *self = Self::new(self.reader.path());
        }
        self.reader.read(|line| {
            let message =
                line.parse_message().filter(|record| record.is_reply() || record.prompt().is_some());
            self.keys.extend(message.map(|record| record.message_key()));
        })?;
        Ok(self.keys.len())
    }
}

/// The last `count` prompts, replies, tool calls, notices and errors, oldest first.
pub fn last_messages(path: &Path, count: usize) -> io::Result<Vec<Event>> {
    let mut events = Vec::new();
    read_backwards(path, |line| {
        let found = line.parse_message().map(|record| record.events()).unwrap_or_default();
        let shown = |event: &Event| !matches!(event.kind, EventKind::Thinking | EventKind::Result);
        events.extend(found.into_iter().rev().filter(shown));
        if events.len() < count { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    events.truncate(count);
    events.reverse();
    Ok(events)
}
