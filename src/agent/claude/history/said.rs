//! What the user and Claude said, apart from tool traffic, thinking and the notes that Claude Code adds.

use std::borrow::Cow;

use memchr::memchr;
use memchr::memmem::Finder;
use once_cell::sync::Lazy;

use super::event::{ConversationEvent, EventKind};
use super::line::Line;
use super::record::LineType;

const KINDS: [LineType; 3] = [LineType::User, LineType::Assistant, LineType::Attachment];
/// Elements that Claude Code and editors put into a prompt. Their contents are not the user's words.
const INJECTED: [&str; 3] = ["system-reminder", "ide_opened_file", "ide_selection"];

static CONTENT: Lazy<Finder> = Lazy::new(|| Finder::new(r#""content":"#));
static TEXT_BLOCK: Lazy<Finder> = Lazy::new(|| Finder::new(r#""type":"text""#));
static END_OF_BLOCKS: Lazy<Finder> = Lazy::new(|| Finder::new(r#"}],"stop_reason":"#));
static QUEUED_PROMPT: Lazy<Finder> = Lazy::new(|| Finder::new(r#""queued_command""#));

/// The part of a line in which something may have been said, found without parsing. Most lines have none.
/// A line that is laid out in an unknown way is returned whole.
///
/// A quotation mark inside a JSON string is escaped, so none of the byte patterns here can come from a message's text.
pub(super) fn raw_speech(line: Line<'_>) -> Option<&[u8]> {
    let kind = line.leading_kind();
    if kind.is_some_and(|kind| !KINDS.contains(&kind))
        || kind == Some(LineType::User) && line.is_tool_result()
    {
        return None;
    }
    let inside = line.bytes.get(1..).unwrap_or_default();
    let (before, nested) = inside.split_at(memchr(b'{', inside).unwrap_or(0));
    if before.ends_with(br#""attachment":"#) {
        return QUEUED_PROMPT.find(nested).map(|_| nested);
    }
    match CONTENT.find(nested).map(|at| &nested[at + CONTENT.needle().len()..]) {
        Some(blocks) if blocks.starts_with(b"[{") => {
            TEXT_BLOCK.find(blocks)?;
            Some(&blocks[..END_OF_BLOCKS.find_iter(blocks).last().unwrap_or(blocks.len())])
        }
        _ => Some(line.bytes),
    }
}

/// The prompts and replies of the main conversation that a line holds.
pub(super) fn speech(line: Line) -> Vec<ConversationEvent> {
    let Some(record) = line.parse(&KINDS) else { return Vec::new() };
    if record.is_sidechain.is_true() || record.kind == LineType::Assistant && !record.is_reply() {
        return Vec::new();
    }
    let mut events = record.events();
    events.retain(|event| matches!(event.kind, EventKind::Prompt | EventKind::Reply));
    for prompt in events.iter_mut().filter(|event| event.kind == EventKind::Prompt) {
        prompt.text = users_own_words(&prompt.text).into();
    }
    events
}

fn users_own_words(prompt: &str) -> Cow<'_, str> {
    static ADDED: Lazy<regex::Regex> = Lazy::new(|| {
        let elements = INJECTED.map(|name| format!("<{name}>.*?</{name}>")).join("|");
        // A long paste is wrapped in tags, and an image is named by a placeholder.
        let pattern = format!(r"(?s){elements}|</?pasted_content[^>]*>|(?m:^\[image\]$)");
        regex::Regex::new(&pattern).expect("the pattern is valid")
    });
    let may_have_additions = prompt.contains("</") || prompt.contains("[image]");
    if may_have_additions { ADDED.replace_all(prompt, "") } else { prompt.into() }
}
