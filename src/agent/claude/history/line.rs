//! One line of a transcript, with quick tests that save parsing it.

use memchr::memchr;
use memchr::memmem::Finder;
use once_cell::sync::Lazy;
use once_cell::unsync::OnceCell;

use super::record::{LineType, ParsedLine};

static TYPE_KEY: Lazy<Finder> = Lazy::new(|| Finder::new(r#""type":""#));
static MESSAGE_KEY: Lazy<Finder> = Lazy::new(|| Finder::new(r#""message":{"#));
static TOOL_RESULT: Lazy<Finder> = Lazy::new(|| Finder::new(r#""type":"tool_result""#));

/// One line, not yet parsed. Most of a transcript's bytes can be ruled out without parsing them.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub bytes: &'a [u8],
    /// Room for a copy of a line that is not UTF-8, since its record borrows from the text.
    lossy_copy: &'a OnceCell<String>,
    /// How many bytes of the file follow this line.
    pub from_end: u64,
}

impl<'a> Line<'a> {
    pub fn visit<T>(bytes: &[u8], from_end: u64, visitor: impl FnOnce(Line) -> T) -> T {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        visitor(Line { bytes, lossy_copy: &OnceCell::new(), from_end })
    }

    /// The record, if it is one of `kinds`. Damaged lines and unknown kinds give `None`.
    pub fn parse(self, kinds: &[LineType]) -> Option<ParsedLine<'a>> {
        if self.leading_kind().is_some_and(|kind| !kinds.contains(&kind)) {
            return None;
        }
        // Checking the whole line once is quicker than serde checking each key.
        let replace_invalid =
            |_| self.lossy_copy.get_or_init(|| String::from_utf8_lossy(self.bytes).into()).as_str();
        let text = str::from_utf8(self.bytes).unwrap_or_else(replace_invalid);
        serde_json::from_str::<ParsedLine>(text).ok().filter(|record| kinds.contains(&record.kind))
    }

    /// The record, if it is a reply or a user line other than a tool's result.
    pub fn parse_message(self) -> Option<ParsedLine<'a>> {
        if self.is_tool_result() { None } else { self.parse(&[LineType::User, LineType::Assistant]) }
    }

    /// The record, if it names the conversation.
    pub fn parse_title(self) -> Option<ParsedLine<'a>> {
        let kinds = [LineType::CustomTitle, LineType::AiTitle, LineType::LastPrompt];
        // These lines hold no message, which rules out replies without parsing them.
        let may_be = self.leading_kind().is_some() || MESSAGE_KEY.find(self.bytes).is_none();
        if may_be { self.parse(&kinds) } else { None }
    }

    /// A quick test for the bulkiest kind of line. It may miss one, but is never wrong when true.
    pub fn is_tool_result(self) -> bool {
        self.leading_kind() == Some(LineType::User) && TOOL_RESULT.find(self.bytes).is_some()
    }

    /// A `type` that comes before any nested object is the line's own.
    pub(super) fn leading_kind(self) -> Option<LineType> {
        let inside = self.bytes.get(1..)?;
        let flat = &inside[..memchr(b'{', inside).unwrap_or(inside.len())];
        let value = &flat[TYPE_KEY.find(flat)? + TYPE_KEY.needle().len()..];
        Some(LineType::named(&value[..memchr(b'"', value)?]))
    }
}
