//! A shortcut for the later lines of a reply.
//!
//! A reply has one line for each content block, and each line repeats the id, model and usage. Parsing those again
//! would be the largest cost of reading a history, so they are compared as bytes.

use memchr::memmem::Finder;
use memchr::{memchr, memchr2_iter};
use once_cell::sync::Lazy;

use super::line::Line;
use super::record::{Block, ParsedLine};

static CONTENT: Lazy<Finder> = Lazy::new(|| Finder::new(r#""content":["#));
static USAGE: Lazy<Finder> = Lazy::new(|| Finder::new(r#""usage":{"#));

/// The bytes that the next line has too if it continues the same reply.
pub struct LastReply {
    /// Its message up to the blocks, with its id and model.
    opening: Vec<u8>,
    usage: Vec<u8>,
}

impl LastReply {
    pub fn of(line: Line, record: &ParsedLine) -> Option<LastReply> {
        let message = from_message(line)?;
        let opening = &message[..CONTENT.find(message)? + CONTENT.needle().len() - 1];
        let id = record.message.id.json().as_bytes();
        let has_id = !id.is_empty() && opening.windows(id.len()).any(|part| part == id);
        let usage = first_object(&message[USAGE.find_iter(message).last()?..])?;
        has_id.then(|| LastReply { opening: opening.into(), usage: usage.into() })
    }

    /// The line's blocks, if it goes on with this reply at the same usage.
    pub fn more_blocks<'a>(&self, line: Line<'a>) -> Option<Vec<Block<'a>>> {
        let content = from_message(line)?.strip_prefix(&*self.opening)?;
        let mut values = serde_json::Deserializer::from_slice(content).into_iter();
        let blocks = values.next()?.ok()?;
        let rest = &content[values.byte_offset()..];
        rest[USAGE.find(rest)?..].starts_with(&self.usage).then_some(blocks)
    }
}

/// The line from its message on, if no other object comes before that.
fn from_message(line: Line<'_>) -> Option<&[u8]> {
    let inside = line.bytes.get(1..)?;
    let (before, message) = inside.split_at(memchr(b'{', inside)?);
    before.ends_with(br#""message":"#).then_some(message)
}

/// Up to the end of the first object, whose strings must hold no braces.
fn first_object(bytes: &[u8]) -> Option<&[u8]> {
    let mut depth = 0;
    let closes = |at: &usize| {
        depth += if bytes[*at] == b'{' { 1 } else { -1 };
        depth == 0
    };
    Some(&bytes[..=memchr2_iter(b'{', b'}', bytes).find(closes)?])
}
