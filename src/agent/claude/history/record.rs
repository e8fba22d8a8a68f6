//! The shape of a transcript line. Claude Code promises none of it, so every field is optional.

use std::borrow::Cow;
use std::fmt;

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::field::Field;
use super::usage::Usage;
use crate::agent::timestamp;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LineType {
    User,
    Assistant,
    System,
    Attachment,
    CustomTitle,
    AiTitle,
    LastPrompt,
    CostState,
    QueueOperation,
    #[default]
    Other,
}

impl LineType {
    pub(super) fn named(name: &[u8]) -> LineType {
        match name {
            b"user" => LineType::User,
            b"assistant" => LineType::Assistant,
            b"system" => LineType::System,
            b"attachment" => LineType::Attachment,
            b"custom-title" => LineType::CustomTitle,
            b"ai-title" => LineType::AiTitle,
            b"last-prompt" => LineType::LastPrompt,
            b"cost-state" => LineType::CostState,
            b"queue-operation" => LineType::QueueOperation,
            _ => LineType::Other,
        }
    }
}

impl<'de> Deserialize<'de> for LineType {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(LineType::named)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub struct ParsedLine<'a> {
    #[serde(rename = "type")]
    pub kind: LineType,
    pub subtype: Field<'a>,
    /// The text of a system line.
    pub content: Field<'a>,
    pub uuid: Field<'a>,
    pub session_id: Field<'a>,
    pub timestamp: Field<'a>,
    pub request_id: Field<'a>,
    pub cwd: Field<'a>,
    pub git_branch: Field<'a>,
    pub version: Field<'a>,
    pub entrypoint: Field<'a>,
    pub is_sidechain: Field<'a>,
    pub is_meta: Field<'a>,
    pub is_compact_summary: Field<'a>,
    pub is_api_error_message: Field<'a>,
    pub origin: Field<'a>,
    pub message: ApiMessage<'a>,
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
    pub prompt_id: Field<'a>,
    pub prompt_source: Field<'a>,
    pub operation: Field<'a>,
    pub tool_use_result: Field<'a>,
    pub tool_call_ended: Field<'a>,
    pub error: Field<'a>,
    pub quota_limits: Field<'a>,
    pub task_id: Field<'a>,
    pub task_kind: Field<'a>,
    pub launched_agent_id: Field<'a>,
    pub pending_background_agent_count: Field<'a>,
    pub pending_workflow_count: Field<'a>,
}

impl ParsedLine<'_> {
    /// When it was written, in Unix seconds.
    pub fn time(&self) -> Option<i64> {
        self.millis().map(|millis| millis.div_euclid(1000))
    }

    /// When it was written, in Unix milliseconds.
    pub fn millis(&self) -> Option<i64> {
        timestamp::parse_millis(&self.timestamp.text())
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct ApiMessage<'a> {
    pub id: Field<'a>,
    pub model: Field<'a>,
    pub stop_reason: Field<'a>,
    pub usage: Option<Usage<'a>>,
    content: Content<'a>,
}

impl<'a> ApiMessage<'a> {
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

    pub fn is_tool_result(&self) -> bool {
        self.kind.text() == "tool_result"
    }
}

/// The text of a value that is either a string or a list of content blocks.
pub fn content_text(content: Field) -> String {
    match content.get::<Vec<Block>>() {
        Some(blocks) => join_text(&blocks),
        None => content.text().into_owned(),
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
