//! The shape of a transcript line. Claude Code promises none of it, so every field is optional.

use std::borrow::Cow;
use std::fmt;

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::Tokens;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    User,
    Assistant,
    System,
    Attachment,
    CustomTitle,
    AiTitle,
    LastPrompt,
    CostState,
    #[default]
    Other,
}

impl Kind {
    pub(super) fn named(name: &[u8]) -> Kind {
        match name {
            b"user" => Kind::User,
            b"assistant" => Kind::Assistant,
            b"system" => Kind::System,
            b"attachment" => Kind::Attachment,
            b"custom-title" => Kind::CustomTitle,
            b"ai-title" => Kind::AiTitle,
            b"last-prompt" => Kind::LastPrompt,
            b"cost-state" => Kind::CostState,
            _ => Kind::Other,
        }
    }
}

impl<'de> Deserialize<'de> for Kind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(Kind::named)
    }
}

/// A JSON value that is decoded only on demand, so an unexpected type costs that field and not its line.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(transparent)]
pub struct Field<'a>(#[serde(borrow)] Option<&'a RawValue>);

impl<'a> Field<'a> {
    pub fn json(self) -> &'a str {
        self.0.map_or("", RawValue::get)
    }

    pub fn get<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.0?.get()).ok()
    }

    pub fn is_true(self) -> bool {
        self.json() == "true"
    }

    /// The string, or nothing for any other value.
    pub fn text(self) -> Cow<'a, str> {
        match self.json().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            None => "".into(),
            Some(plain) if !plain.contains('\\') => plain.into(),
            // As bytes, because JavaScript writes half of a surrogate pair when it cuts a string.
            Some(_) => {
                let content =
                    serde_json::Deserializer::from_str(self.json()).deserialize_bytes(ContentVisitor);
                content.map(|content| content.plain).unwrap_or_default().into()
            }
        }
    }

    /// A member of this object.
    pub fn member(self, key: &str) -> Field<'a> {
        let members: Option<std::collections::BTreeMap<Cow<str>, Field>> = self.get();
        members.and_then(|members| members.get(key).copied()).unwrap_or_default()
    }

    /// The text of a value that is either a string or a list of content blocks.
    pub fn content_text(self) -> String {
        match self.get::<Vec<Block>>() {
            Some(blocks) => join_text(&blocks),
            None => self.text().into_owned(),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub struct Record<'a> {
    #[serde(rename = "type")]
    pub kind: Kind,
    pub subtype: Field<'a>,
    pub uuid: Field<'a>,
    pub session_id: Field<'a>,
    pub timestamp: Field<'a>,
    request_id: Field<'a>,
    pub cwd: Field<'a>,
    pub git_branch: Field<'a>,
    pub version: Field<'a>,
    pub entrypoint: Field<'a>,
    pub is_sidechain: Field<'a>,
    pub is_meta: Field<'a>,
    pub is_compact_summary: Field<'a>,
    pub is_api_error_message: Field<'a>,
    pub origin: Field<'a>,
    pub message: Message<'a>,
    pub attachment: Field<'a>,
    pub custom_title: Field<'a>,
    pub ai_title: Field<'a>,
    pub last_prompt: Field<'a>,
    pub duration_ms: Field<'a>,
    pub hook_errors: Field<'a>,
    pub compact_metadata: Field<'a>,
    #[serde(rename = "totalCostUSD")]
    pub total_cost_usd: Field<'a>,
    pub has_unknown_model_cost: Field<'a>,
}

impl Record<'_> {
    /// Unix seconds.
    pub fn time(&self) -> Option<i64> {
        self.timestamp.text().parse::<jiff::Timestamp>().ok().map(|time| time.as_second())
    }

    /// Whether a model wrote this, unlike the notices that Claude Code files as assistant lines.
    pub fn is_reply(&self) -> bool {
        self.kind == Kind::Assistant
            && !self.is_api_error_message.is_true()
            && self.message.model.text() != "<synthetic>"
    }

    /// What the copies of a message share: its lines, and its repeats in other files.
    pub fn message_key(&self) -> u64 {
        let ids = [self.message.id, self.request_id, self.uuid, self.timestamp];
        stable_hash(ids.into_iter().map(Field::json).find(|id| !id.is_empty()).unwrap_or_default())
    }
}

/// A hash that is the same in every run and release (FNV-1a).
pub fn stable_hash(text: &str) -> u64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, step)
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Message<'a> {
    pub id: Field<'a>,
    pub model: Field<'a>,
    pub stop_reason: Field<'a>,
    pub usage: Option<super::usage::Usage<'a>>,
    content: Content<'a>,
}

impl<'a> Message<'a> {
    pub fn blocks(&self) -> &[Block<'a>] {
        &self.content.blocks
    }

    pub fn tool_calls(&self) -> impl Iterator<Item = &Block<'a>> {
        self.blocks().iter().filter(|block| block.is_tool_call())
    }

    pub fn text(&self) -> Cow<'_, str> {
        if self.blocks().is_empty() {
            self.content.plain.as_str().into()
        } else {
            join_text(self.blocks()).into()
        }
    }

    pub fn tokens(&self) -> Tokens {
        self.usage.as_ref().map(Tokens::from).unwrap_or_default()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Block<'a> {
    #[serde(rename = "type")]
    pub kind: Field<'a>,
    pub text: Field<'a>,
    pub thinking: Field<'a>,
    pub id: Field<'a>,
    pub name: Field<'a>,
    pub input: Field<'a>,
    pub tool_use_id: Field<'a>,
    pub content: Field<'a>,
    pub is_error: Field<'a>,
}

impl Block<'_> {
    pub fn is_tool_call(&self) -> bool {
        self.kind.text() == "tool_use"
    }
}

fn join_text(blocks: &[Block]) -> String {
    let texts = blocks.iter().filter_map(|block| match &*block.kind.text() {
        "text" => Some(block.text.text()),
        "image" => Some("[image]".into()),
        _ => None,
    });
    texts.collect::<Vec<_>>().join("\n")
}

/// A string or a list of blocks.
#[derive(Default)]
struct Content<'a> {
    plain: String,
    blocks: Vec<Block<'a>>,
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_option(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string or a list of blocks")
    }

    fn visit_none<E>(self) -> Result<Self::Value, E> {
        Ok(Content::default())
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        // serde_json answers this with the bytes of a string, or with a sequence.
        deserializer.deserialize_bytes(self)
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(Content { plain: String::from_utf8_lossy(bytes).into_owned(), blocks: Vec::new() })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Self::Value, A::Error> {
        let mut blocks = Vec::new();
        while let Some(block) = sequence.next_element()? {
            blocks.push(block);
        }
        Ok(Content { plain: String::new(), blocks })
    }
}
