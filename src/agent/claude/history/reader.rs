//! Splits a transcript into lines, forwards or backwards, in memory bounded by its longest line.

use std::cell::OnceCell;
use std::fs::File;
use std::io;
use std::ops::ControlFlow;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use memchr::memmem::Finder;
use memchr::{memchr, memchr_iter, memrchr};
use serde::de::IgnoredAny;

use super::{Kind, Record};

const CHUNK: usize = 64 * 1024;

static TYPE_KEY: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""type":""#));
static MESSAGE_KEY: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""message":{"#));
static TOOL_RESULT: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""type":"tool_result""#));

/// One line, not yet parsed. Most of a transcript's bytes can be ruled out without parsing them.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub(super) bytes: &'a [u8],
    /// Room for a copy of a line that is not UTF-8, since its record borrows from the text.
    mended: &'a OnceCell<String>,
    /// How many bytes of the file follow this line.
    pub from_end: u64,
}

impl<'a> Line<'a> {
    fn visit<T>(bytes: &[u8], from_end: u64, visitor: impl FnOnce(Line) -> T) -> T {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        visitor(Line { bytes, mended: &OnceCell::new(), from_end })
    }

    /// The record, if it is one of `kinds`. Damaged lines and unknown kinds give `None`.
    pub fn parse(self, kinds: &[Kind]) -> Option<Record<'a>> {
        if self.leading_kind().is_some_and(|kind| !kinds.contains(&kind)) {
            return None;
        }
        // Checking the whole line once is quicker than serde checking each key.
        let mend = |_| self.mended.get_or_init(|| String::from_utf8_lossy(self.bytes).into()).as_str();
        let text = str::from_utf8(self.bytes).unwrap_or_else(mend);
        serde_json::from_str::<Record>(text).ok().filter(|record| kinds.contains(&record.kind))
    }

    /// The record, if it is a reply or a user line other than a tool's result.
    pub fn parse_message(self) -> Option<Record<'a>> {
        if self.is_tool_result() { None } else { self.parse(&[Kind::User, Kind::Assistant]) }
    }

    /// The record, if it names the conversation.
    pub fn parse_title(self) -> Option<Record<'a>> {
        let kinds = [Kind::CustomTitle, Kind::AiTitle, Kind::LastPrompt];
        // These lines hold no message, which rules out replies without parsing them.
        let may_be = self.leading_kind().is_some() || MESSAGE_KEY.find(self.bytes).is_none();
        if may_be { self.parse(&kinds) } else { None }
    }

    /// A quick test for the bulkiest kind of line. It may miss one, but is never wrong when true.
    pub fn is_tool_result(self) -> bool {
        self.leading_kind() == Some(Kind::User) && TOOL_RESULT.find(self.bytes).is_some()
    }

    /// A `type` that comes before any nested object is the line's own.
    fn leading_kind(self) -> Option<Kind> {
        let inside = self.bytes.get(1..)?;
        let flat = &inside[..memchr(b'{', inside).unwrap_or(inside.len())];
        let value = &flat[TYPE_KEY.find(flat)? + TYPE_KEY.needle().len()..];
        Some(Kind::named(&value[..memchr(b'"', value)?]))
    }
}

/// Follows a transcript: each `read` sees only the lines added since the one before.
pub struct Reader {
    path: PathBuf,
    offset: u64,
    inode: u64,
}

impl Reader {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Reader { path: path.into(), offset: 0, inode: 0 }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the file was cut short or replaced, so that what was read from it no longer holds.
    pub fn is_stale(&self) -> bool {
        let differs = |file: std::fs::Metadata| file.len() < self.offset || file.ino() != self.inode;
        self.offset > 0 && self.path.metadata().is_ok_and(differs)
    }

    pub fn read(&mut self, mut each: impl FnMut(Line)) -> io::Result<()> {
        self.read_until(|line| {
            each(line);
            ControlFlow::Continue(())
        })
    }

    /// A half-written last line is left for the next call.
    pub fn read_until(&mut self, mut each: impl FnMut(Line) -> ControlFlow<()>) -> io::Result<()> {
        let file = File::open(&self.path)?;
        let metadata = file.metadata()?;
        let end = metadata.len();
        self.inode = metadata.ino();
        let mut buffer = vec![0; CHUNK];
        let mut held = 0;
        while self.offset + (held as u64) < end {
            if held == buffer.len() {
                buffer.resize(held + CHUNK, 0);
            }
            let count = file.read_at(&mut buffer[held..], self.offset + held as u64)?;
            if count == 0 {
                break;
            }
            let mut start = 0;
            for newline in memchr_iter(b'\n', &buffer[held..held + count]).map(|at| held + at) {
                self.offset += (newline + 1 - start) as u64;
                if Line::visit(&buffer[start..newline], end.saturating_sub(self.offset), &mut each).is_break()
                {
                    return Ok(());
                }
                start = newline + 1;
            }
            if start > 0 {
                buffer.copy_within(start..held + count, 0);
            }
            held = held + count - start;
        }
        Line::visit(&buffer[..held], 0, |last| {
            if last.bytes.starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(last.bytes).is_ok() {
                self.offset += held as u64;
                let _ = each(last);
            }
        });
        Ok(())
    }
}

/// Visits lines from the last to the first.
pub fn read_backwards(path: &Path, mut each: impl FnMut(Line) -> ControlFlow<()>) -> io::Result<()> {
    let file = File::open(path)?;
    let end = file.metadata()?.len();
    let mut position = end;
    let mut unfinished = Vec::new();
    while position > 0 {
        let count = position.min(CHUNK.max(unfinished.len()) as u64) as usize;
        position -= count as u64;
        let mut buffer = vec![0; count + unfinished.len()];
        file.read_exact_at(&mut buffer[..count], position)?;
        buffer[count..].copy_from_slice(&unfinished);
        while let Some(newline) = memrchr(b'\n', &buffer) {
            if Line::visit(&buffer[newline + 1..], end - position - buffer.len() as u64, &mut each).is_break()
            {
                return Ok(());
            }
            buffer.truncate(newline);
        }
        unfinished = buffer;
    }
    let _ = Line::visit(&unfinished, end - unfinished.len() as u64, each);
    Ok(())
}
