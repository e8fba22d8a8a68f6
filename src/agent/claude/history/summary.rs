//! What a list of conversations shows, read from as little of each transcript as possible.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use memchr::memmem;
use rayon::prelude::*;

use super::event::{ConversationEvent, EventKind};
use super::field::Field;
use super::locate::{session_id, starting_folder};
use super::messages::Messages;
use super::reader::{Reader, read_backwards};
use super::record::{LineType, ParsedLine};

/// Claude Code repeats its title lines, so they are nearly always within this many bytes of the end.
const TAIL_BYTES: u64 = 32 * 1024;
/// A transcript that has no title line this near its end goes by its first prompt.
const MAX_TAIL_BYTES: u64 = 8 << 20;
/// Claude Code writes a short line with a time before the first prompt, so the start time is within this many bytes.
const HEAD_BYTES: usize = 4096;
const MAX_TITLE_CHARS: usize = 300;

/// The name, title and branch can hold any text, including control characters.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    pub id: String,
    pub path: PathBuf,
    /// From `--name` or `/rename`.
    pub name: Option<String>,
    /// The title that Claude gave it, or else a prompt, or else the name. Empty if there is none of these.
    pub title: String,
    /// The folder that the conversation belongs to, and in which to resume it.
    pub cwd: Option<PathBuf>,
    /// The git branch at its last message.
    pub branch: Option<String>,
    /// Whether it last ran under `claude -p` or the SDK, as a round of a Ralph loop does.
    pub is_headless: bool,
    /// Unix seconds.
    pub created: i64,
    /// Unix seconds.
    pub modified: i64,
    pub size: u64,
    pub has_prompt: bool,
}

/// The latest of each thing that the end of a transcript tells.
#[derive(Default)]
struct Tail {
    name: Option<String>,
    title: Option<String>,
    prompt: Option<String>,
    cwd: Option<PathBuf>,
    branch: Option<String>,
    is_headless: bool,
}

impl Summary {
    pub fn read(path: &Path) -> io::Result<Summary> {
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let tail = Tail::read(path)?;
        let mut cwd = tail.cwd.and_then(|cwd| starting_folder(&cwd, path.parent()?));
        let mut prompt = tail.prompt;
        if cwd.is_none() || prompt.is_none() {
            Reader::new(path).read_until(|line| {
                let Some(record) = line.parse_message() else { return ControlFlow::Continue(()) };
                cwd = cwd.take().or_else(|| cwd_of(&record));
                prompt = prompt.take().or_else(|| shortened(&record.prompt()?));
                if prompt.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
        }
        Ok(Summary {
            id: session_id(path),
            path: path.into(),
            has_prompt: prompt.is_some(),
            title: tail.title.or(prompt).or_else(|| tail.name.clone()).unwrap_or_default(),
            name: tail.name,
            cwd,
            branch: tail.branch,
            is_headless: tail.is_headless,
            created: first_timestamp(path).unwrap_or_else(|| file_created(&metadata)),
            modified: metadata.mtime(),
            size: metadata.len(),
        })
    }
}

impl Tail {
    fn read(path: &Path) -> io::Result<Self> {
        let mut tail = Self::default();
        read_backwards(path, |line| {
            let has_title = tail.name.is_some() || tail.title.is_some() || tail.prompt.is_some();
            if line.from_end > if has_title { TAIL_BYTES } else { MAX_TAIL_BYTES } {
                return ControlFlow::Break(());
            }
            if tail.cwd.is_none()
                && let Some(record) = line.parse(&ParsedLine::EVENTFUL)
            {
                tail.cwd = cwd_of(&record);
                // Outside a repository, and on no branch, Claude Code writes `HEAD`.
                tail.branch = shortened(&record.git_branch.text()).filter(|branch| branch != "HEAD");
                tail.is_headless = record.entrypoint.text().starts_with("sdk");
            }
            if let Some(record) = line.parse_title() {
                keep_first(&mut tail.name, record.custom_title);
                keep_first(&mut tail.title, record.ai_title);
                keep_first(&mut tail.prompt, record.last_prompt);
            }
            ControlFlow::Continue(())
        })?;
        Ok(tail)
    }
}

fn keep_first(kept: &mut Option<String>, field: Field) {
    if kept.is_none() {
        *kept = shortened(&field.text());
    }
}

/// `None` if it is blank.
fn shortened(text: &str) -> Option<String> {
    let text = text.trim();
    (!text.is_empty()).then(|| text.chars().take(MAX_TITLE_CHARS).collect())
}

fn cwd_of(record: &ParsedLine) -> Option<PathBuf> {
    let cwd = record.cwd.text();
    (!cwd.is_empty()).then(|| cwd.as_ref().into())
}

fn first_timestamp(path: &Path) -> Option<i64> {
    const KEY: &[u8] = br#""timestamp":"#;
    let mut head = [0; HEAD_BYTES];
    let length = File::open(path).ok()?.read(&mut head).ok()?;
    let value = &head[memmem::find(&head[..length], KEY)? + KEY.len()..length];
    let time = serde_json::Deserializer::from_slice(value).into_iter::<jiff::Timestamp>().next()?.ok()?;
    Some(time.as_second())
}

/// A copy of a file is created later than its contents were written, so this is never after the last change.
fn file_created(metadata: &Metadata) -> i64 {
    let created = metadata.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    created.map_or(i64::MAX, |since| since.as_secs() as i64).min(metadata.mtime())
}

/// Summaries of those transcripts that can be read, newest first. It uses every core.
pub fn summaries(transcripts: &[PathBuf]) -> Vec<Summary> {
    let mut all: Vec<Summary> = transcripts.par_iter().filter_map(|path| Summary::read(path).ok()).collect();
    all.sort_by(|a, b| b.modified.cmp(&a.modified).then_with(|| a.id.cmp(&b.id)));
    all
}

/// The abbreviated id of the commit that was checked out when the conversation began, where Claude Code recorded it.
pub fn starting_commit(transcript: &Path) -> Option<String> {
    let mut git_status = String::new();
    let read = Reader::new(transcript).read_until(|line| {
        let Some(record) = line.parse(&[LineType::Attachment, LineType::Assistant]) else {
            return ControlFlow::Continue(());
        };
        git_status = record.attachment.member("context").member("gitStatus").text().into();
        // The context is written before the first reply.
        let is_over = !git_status.is_empty() || record.kind == LineType::Assistant;
        if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    read.ok()?;
    let commit = git_status.split_once("\nRecent commits:\n")?.1.split_whitespace().next()?;
    (commit.len() >= 7 && commit.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| commit.into())
}

/// Counts a transcript's prompts and replies.
pub struct MessageCounter {
    reader: Reader,
    messages: Messages,
}

impl MessageCounter {
    pub fn new(path: &Path) -> Self {
        Self { reader: Reader::new(path), messages: Messages::default() }
    }

    /// The first call reads the whole file, and later ones what is new.
    pub fn count(&mut self) -> io::Result<usize> {
        if self.reader.is_stale() {
            *self = Self::new(self.reader.path());
        }
        self.reader.read(|line| drop(self.messages.add_line(line)))?;
        Ok(self.messages.all().len())
    }
}

/// The last `count` prompts, replies, tool calls, notices and errors, oldest first.
pub fn last_messages(path: &Path, count: usize) -> io::Result<Vec<ConversationEvent>> {
    let mut events = Vec::new();
    read_backwards(path, |line| {
        let found = line.parse_message().map(|record| record.events()).unwrap_or_default();
        let shown =
            |event: &ConversationEvent| !matches!(event.kind, EventKind::Thinking | EventKind::Result);
        events.extend(found.into_iter().rev().filter(shown));
        if events.len() < count { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    events.truncate(count);
    events.reverse();
    Ok(events)
}
