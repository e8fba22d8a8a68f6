//! Lines that are too long to hold in memory, such as one with a huge tool result.
//!
//! Their bulk is nearly always in a few strings. With those cut short, the line is still valid JSON that has its
//! ids, usage and the start of each text.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use memchr::{memchr, memchr2, memrchr};

/// A line of up to this many bytes is read whole.
pub const LONGEST_LINE: usize = 8 << 20;
/// How many bytes of each string are kept in a longer one.
const LONGEST_STRING: usize = 256 << 10;
pub(super) const CHUNK: usize = 64 << 10;
const BLOCK: usize = 512;

/// The position of the first newline in this part of the file.
pub(super) fn first_newline(file: &File, part: Range<u64>) -> io::Result<Option<u64>> {
    let mut buffer = vec![0; CHUNK];
    for start in part.clone().step_by(CHUNK) {
        if let Some(index) = memchr(b'\n', read_chunk(file, start..part.end, &mut buffer)?) {
            return Ok(Some(start + index as u64));
        }
    }
    Ok(None)
}

/// Where the line starts that has a byte just before `end`.
pub(super) fn line_start(file: &File, mut end: u64) -> io::Result<u64> {
    let mut buffer = vec![0; CHUNK];
    while end > 0 {
        let start = end.saturating_sub(CHUNK as u64);
        if let Some(index) = memrchr(b'\n', read_chunk(file, start..end, &mut buffer)?) {
            return Ok(start + index as u64 + 1);
        }
        end = start;
    }
    Ok(0)
}

/// The line with its long strings cut short, or `None` if it is too long even so.
pub(super) fn abridged(file: &File, line: Range<u64>) -> io::Result<Option<Vec<u8>>> {
    let mut buffer = vec![0; CHUNK];
    let mut abridger = Abridger::default();
    for start in line.clone().step_by(CHUNK) {
        abridger.add(read_chunk(file, start..line.end, &mut buffer)?);
        if abridger.output.len() > LONGEST_LINE {
            return Ok(None);
        }
    }
    Ok(Some(abridger.output))
}

/// Reads as much of the start of `part` as fits the buffer.
fn read_chunk<'a>(file: &File, part: Range<u64>, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
    let length = (part.end - part.start).min(buffer.len() as u64) as usize;
    file.read_exact_at(&mut buffer[..length], part.start)?;
    Ok(&buffer[..length])
}

#[derive(Default)]
struct Abridger {
    output: Vec<u8>,
    /// Where in `output` the text of the current string starts. `None` between strings.
    string_start: Option<usize>,
    /// Whether the last byte was a backslash that escapes the next.
    is_escaped: bool,
    /// Whether the rest of the current string is being dropped.
    is_cut: bool,
}

impl Abridger {
    fn add(&mut self, bytes: &[u8]) {
        for block in bytes.chunks(BLOCK) {
            if !(self.is_cut && self.skip(block)) {
                self.add_by_token(block);
            }
        }
    }

    /// Passes over a block in which the string certainly does not end, and says whether this is one. That is many
    /// times faster than stopping at each escape.
    fn skip(&mut self, block: &[u8]) -> bool {
        let may_end_at = |bytes: &[u8]| (bytes[2] == b'"') & ((bytes[1] != b'\\') | (bytes[0] == b'\\'));
        // With no early exit, the compiler compares many bytes at once.
        let may_end = block.windows(3).fold(false, |found, bytes| found | may_end_at(bytes));
        let backslashes = block.iter().rev().take_while(|byte| **byte == b'\\').count();
        if may_end || block.iter().take(2).any(|byte| *byte == b'"') || backslashes == block.len() {
            return false;
        }
        self.is_escaped = backslashes % 2 == 1;
        true
    }

    fn add_by_token(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let plain = if self.is_escaped { 1 } else { memchr2(b'"', b'\\', bytes).unwrap_or(bytes.len()) };
            if plain > 0 {
                self.is_escaped = false;
                self.keep(&bytes[..plain]);
            } else if bytes[0] == b'"' {
                self.add_quote();
            } else {
                self.is_escaped = true;
                self.keep(b"\\");
            }
            bytes = &bytes[plain.max(1)..];
        }
    }

    fn add_quote(&mut self) {
        self.output.push(b'"');
        self.is_cut = false;
        self.string_start = if self.string_start.is_some() { None } else { Some(self.output.len()) };
    }

    fn keep(&mut self, bytes: &[u8]) {
        if self.is_cut {
            return;
        }
        self.output.extend_from_slice(bytes);
        if let Some(start) = self.string_start.filter(|start| self.output.len() - start > LONGEST_STRING) {
            let length = clean_end(&self.output[start..start + LONGEST_STRING]);
            self.output.truncate(start + length);
            self.output.extend_from_slice("…".as_bytes());
            self.is_cut = true;
        }
    }
}

/// The length of the longest start of a JSON string's text that ends within neither an escape nor a character.
fn clean_end(text: &[u8]) -> usize {
    let mut end = 0;
    loop {
        let next = match text[end..] {
            [b'\\', b'u', ..] => 6,
            [b'\\', ..] => 2,
            [first, ..] => first.leading_ones().clamp(1, 4) as usize,
            [] => return end,
        };
        if end + next > text.len() {
            return end;
        }
        end += next;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_string_ends_where_it_should_whatever_its_escapes() {
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let piece = |rng: &mut fastrand::Rng| {
                let piece = rng.choice(["\"", "\\", "\n", "é", "plain "]).unwrap();
                let longest = if rng.u8(..20) == 0 { 600 } else { 3 };
                piece.repeat(rng.usize(1..longest)) + &"x".repeat(rng.usize(..2) * rng.usize(..900))
            };
            let tail: String = (0..rng.usize(..12)).map(|_| piece(&mut rng)).collect();
            let line =
                serde_json::to_string(&["x".repeat(LONGEST_STRING + 1) + &tail, tail.clone()]).unwrap();
            let mut abridger = Abridger::default();
            line.as_bytes().chunks(rng.usize(300..3000)).for_each(|chunk| abridger.add(chunk));
            let [cut, whole]: [String; 2] = serde_json::from_slice(&abridger.output).unwrap();
            assert_eq!(cut.len(), LONGEST_STRING + "…".len());
            assert_eq!(whole, tail);
        }
    }
}
