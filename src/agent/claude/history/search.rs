//! Finds a phrase in what was said in a conversation. It reads the transcript itself, and keeps no index.

use std::io;
use std::ops::{ControlFlow, Range};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use memchr::memmem::Finder;
use once_cell::sync::Lazy;
use regex::{Regex, RegexBuilder, bytes};

use super::event::{ConversationEvent, EventKind};
use super::line::Line;
use super::reader::Reader;
use super::said::{raw_speech, speech};

const MAX_PHRASE_CHARS: usize = 1000;
/// A long line is cut to this many characters on each side of the phrase.
const CONTEXT_CHARS: usize = 120;
/// How many of a phrase's words are looked for before a line is parsed. More would rule out few further lines.
const MAX_FILTERS: usize = 3;

static UNICODE_ESCAPE: Lazy<Finder> = Lazy::new(|| Finder::new(r"\u"));

/// Text to look for, in any letter case. A space in it stands for any white space, including a line break.
pub struct Phrase {
    pattern: Regex,
    /// The longest parts that JSON writes as they are. A line that lacks one of them need not be parsed.
    filters: Vec<bytes::Regex>,
}

/// The first place in a conversation where a phrase was said.
#[derive(Clone, Debug, PartialEq)]
pub struct Match {
    /// [`EventKind::Prompt`] or [`EventKind::Reply`].
    pub kind: EventKind,
    /// The line that holds the phrase, or the lines that it spans. It can hold control characters.
    pub line: String,
    /// Where the phrase is in `line`.
    pub phrase: Range<usize>,
}

impl Phrase {
    pub fn new(text: &str) -> Result<Self> {
        ensure!(!text.trim().is_empty(), "the text to search for is empty");
        ensure!(
            text.chars().count() <= MAX_PHRASE_CHARS,
            "the text to search for is longer than {MAX_PHRASE_CHARS} characters"
        );
        let words: Vec<String> = text.split_whitespace().map(regex::escape).collect();
        let pattern = RegexBuilder::new(&words.join(r"\s+")).case_insensitive(true).build();

        let may_be_escaped = |it: char| it.is_whitespace() || it.is_control() || "\"\\/\u{fffd}".contains(it);
        let mut parts: Vec<&str> = text.split(may_be_escaped).filter(|part| !part.is_empty()).collect();
        parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
        let filter = |part| bytes::RegexBuilder::new(&regex::escape(part)).case_insensitive(true).build();
        let filters: Result<_, _> = parts.into_iter().take(MAX_FILTERS).map(filter).collect();
        let unusable = "cannot search for that text";
        Ok(Self { pattern: pattern.context(unusable)?, filters: filters.context(unusable)? })
    }

    /// Gives up, and finds nothing, once `is_cancelled` says so.
    pub fn first_match(
        &self,
        transcript: &Path,
        is_cancelled: impl Fn() -> bool,
    ) -> io::Result<Option<Match>> {
        let mut found = None;
        Reader::new(transcript).read_until(|line| {
            found = self.find_in(line).map(|(message, phrase)| Match::new(&message, phrase));
            if found.is_some() || is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(found)
    }

    /// Up to `count` prompts and replies, from the first match on. The first is cut to start near the phrase.
    pub fn messages_from_match(&self, transcript: &Path, count: usize) -> io::Result<Vec<ConversationEvent>> {
        let mut messages = Vec::new();
        Reader::new(transcript).read_until(|line| {
            if !messages.is_empty() && raw_speech(line).is_some() {
                messages.extend(speech(line));
            } else if let Some((mut message, phrase)) = self.find_in(line) {
                let start = line_around(&message.text, phrase).start;
                if !message.text[..start].trim().is_empty() {
                    message.text.replace_range(..start, "…");
                }
                messages.push(message);
            }
            if messages.len() < count { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        Ok(messages)
    }

    /// Where the phrase first is in a plain text.
    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        Some(self.pattern.find(text)?.range())
    }

    /// This phrase in the line that was found for another, such as one that was a letter shorter.
    pub fn match_within(&self, found: &Match) -> Option<Match> {
        Some(Match { phrase: self.find(&found.line)?, ..found.clone() })
    }

    fn find_in(&self, line: Line) -> Option<(ConversationEvent, Range<usize>)> {
        let raw = raw_speech(line)?;
        // JSON may write any character as `\uXXXX`, and the filters would miss that.
        if !self.filters.iter().all(|filter| filter.is_match(raw)) && UNICODE_ESCAPE.find(raw).is_none() {
            return None;
        }
        speech(line).into_iter().find_map(|message| {
            let phrase = self.find(&message.text)?;
            Some((message, phrase))
        })
    }
}

impl PartialEq for Phrase {
    fn eq(&self, other: &Self) -> bool {
        self.pattern.as_str() == other.pattern.as_str()
    }
}

impl Match {
    fn new(message: &ConversationEvent, phrase: Range<usize>) -> Self {
        let text = &message.text;
        let Range { start, end } = line_around(text, phrase.clone());
        let is_cut = |neighbour: Option<char>| neighbour.is_some_and(|it| !matches!(it, '\n' | '\r'));
        let opening = if is_cut(text[..start].chars().next_back()) { "…" } else { "" };
        let closing = if is_cut(text[end..].chars().next()) { "…" } else { "" };
        let before = format!("{opening}{}", text[start..phrase.start].trim_start());
        let said = text[phrase.clone()].split_whitespace().collect::<Vec<_>>().join(" ");
        Self {
            kind: message.kind,
            line: format!("{before}{said}{}{closing}", text[phrase.end..end].trim_end()),
            phrase: before.len()..before.len() + said.len(),
        }
    }
}

/// The phrase with the rest of its line, as far as [`CONTEXT_CHARS`] allows.
fn line_around(text: &str, phrase: Range<usize>) -> Range<usize> {
    fn bytes_to_break(chars: impl Iterator<Item = char>) -> usize {
        chars.take_while(|it| !matches!(it, '\n' | '\r')).take(CONTEXT_CHARS).map(char::len_utf8).sum()
    }
    let start = phrase.start - bytes_to_break(text[..phrase.start].chars().rev());
    start..phrase.end + bytes_to_break(text[phrase.end..].chars())
}
