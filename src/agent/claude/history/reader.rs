//! Splits a transcript into lines, forwards or backwards, in bounded memory.

use std::fs::{File, Metadata};
use std::io;
use std::ops::ControlFlow;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use memchr::{memchr_iter, memrchr};
use serde::de::IgnoredAny;

use super::line::Line;
use super::long_line::{CHUNK, LONGEST_LINE, abridged, first_newline, line_start};

/// Follows a transcript: each `read` sees only the lines added since the one before.
pub struct Reader {
    path: PathBuf,
    offset: u64,
    /// Of the file that was read last.
    inode: Option<u64>,
    skipped_lines: u64,
}

impl Reader {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self::at(path, 0)
    }

    /// `offset` is where a line starts.
    pub fn at(path: impl Into<PathBuf>, offset: u64) -> Self {
        Reader { path: path.into(), offset, inode: None, skipped_lines: 0 }
    }

    /// Passes over the complete lines that the file has now, without reading them. It need not exist yet.
    pub fn at_end(path: impl Into<PathBuf>) -> io::Result<Self> {
        let path = path.into();
        let offset = match File::open(&path) {
            Ok(file) => line_start(&file, file.metadata()?.len())?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => 0,
            Err(error) => return Err(error),
        };
        Ok(Self::at(path, offset))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where the next line starts.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// Goes on at the same place in a transcript that Claude Code has moved.
    pub fn move_to(&mut self, path: impl Into<PathBuf>) {
        self.path = path.into();
        self.inode = None;
    }

    /// How many lines were left out, because they are too long even with their strings cut short.
    pub fn skipped_lines(&self) -> u64 {
        self.skipped_lines
    }

    /// Whether the file was cut short or replaced, so that what was read from it no longer holds.
    pub fn is_stale(&self) -> bool {
        let differs =
            |file: Metadata| file.len() < self.offset || self.inode.is_some_and(|inode| inode != file.ino());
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
        self.inode = Some(metadata.ino());
        let mut buffer = vec![0; CHUNK];
        // How many bytes of an unfinished line are at the start of the buffer.
        let mut held = 0;
        while self.offset + (held as u64) < end {
            if held >= LONGEST_LINE {
                if self.read_long_line(&file, end, &mut each)?.is_break() {
                    return Ok(());
                }
                held = 0;
                continue;
            }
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
                let from_end = end.saturating_sub(self.offset);
                if Line::visit(&buffer[start..newline], from_end, &mut each).is_break() {
                    return Ok(());
                }
                start = newline + 1;
            }
            if start > 0 {
                buffer.copy_within(start..held + count, 0);
            }
            held = held + count - start;
        }
        if is_complete(&buffer[..held]) {
            self.offset += held as u64;
            let _ = Line::visit(&buffer[..held], 0, each);
        }
        Ok(())
    }

    fn read_long_line(
        &mut self,
        file: &File,
        end: u64,
        each: impl FnOnce(Line) -> ControlFlow<()>,
    ) -> io::Result<ControlFlow<()>> {
        let newline = first_newline(file, self.offset..end)?;
        let line = abridged(file, self.offset..newline.unwrap_or(end))?;
        if newline.is_none() && line.as_ref().is_some_and(|line| !is_complete(line)) {
            return Ok(ControlFlow::Break(()));
        }
        self.offset = newline.map_or(end, |newline| newline + 1);
        let Some(line) = line else {
            self.skipped_lines += 1;
            return Ok(ControlFlow::Continue(()));
        };
        Ok(Line::visit(&line, end - self.offset, each))
    }
}

/// Whether a line that has no newline yet is all there.
fn is_complete(bytes: &[u8]) -> bool {
    Line::visit(bytes, 0, |line| {
        line.bytes.starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(line.bytes).is_ok()
    })
}

/// Visits lines from the last to the first.
pub fn read_backwards(path: &Path, mut each: impl FnMut(Line) -> ControlFlow<()>) -> io::Result<()> {
    let file = File::open(path)?;
    let end = file.metadata()?.len();
    let mut position = end;
    // The bytes from `position` to the end of their line.
    let mut unfinished = Vec::new();
    while position > 0 {
        if unfinished.len() >= LONGEST_LINE {
            let line = line_start(&file, position)?..position + unfinished.len() as u64;
            unfinished = Vec::new();
            position = line.start.saturating_sub(1);
            if let Some(bytes) = abridged(&file, line.clone())?
                && Line::visit(&bytes, end - line.end, &mut each).is_break()
            {
                return Ok(());
            }
            continue;
        }
        let wanted = CHUNK.max(unfinished.len()).min(LONGEST_LINE - unfinished.len());
        let count = position.min(wanted as u64) as usize;
        position -= count as u64;
        let mut buffer = vec![0; count + unfinished.len()];
        file.read_exact_at(&mut buffer[..count], position)?;
        buffer[count..].copy_from_slice(&unfinished);
        while let Some(newline) = memrchr(b'\n', &buffer) {
            let from_end = end - position - buffer.len() as u64;
            if Line::visit(&buffer[newline + 1..], from_end, &mut each).is_break() {
                return Ok(());
            }
            buffer.truncate(newline);
        }
        unfinished = buffer;
    }
    let _ = Line::visit(&unfinished, end - unfinished.len() as u64, each);
    Ok(())
}
