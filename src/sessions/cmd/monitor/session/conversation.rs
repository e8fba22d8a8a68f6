//! All that the session monitor has read of one conversation.

use std::io;

use anyhow::{Context, Result};

use super::stream::EventStream;
use crate::agent::claude::history::{EventKind, LineType, Reader, Spend, Stats, Subagents};
use crate::sessions::core::session::Session;

/// Further than this from the end, a transcript gives its figures and prompts but no other events.
const STREAMED_BYTES: u64 = 2 << 20;

pub struct ConversationData {
    pub session: Session,
    pub reader: Reader,
    pub stats: Stats,
    pub subagents: Subagents,
    pub stream: EventStream,
    name: String,
    title: String,
}

impl ConversationData {
    pub fn new(session: Session) -> ConversationData {
        ConversationData {
            reader: Reader::new(&session.transcript),
            session,
            stats: Stats::default(),
            subagents: Subagents::default(),
            stream: EventStream::default(),
            name: String::new(),
            title: String::new(),
        }
    }

    pub fn read(&mut self) -> Result<()> {
        if self.reader.is_stale() {
            *self = ConversationData::new(self.session.clone());
        }
        let kinds = [&Stats::KINDS[..], &[LineType::CustomTitle, LineType::AiTitle]].concat();
        let outcome = self.reader.read(|line| {
            let is_recent = line.from_end < STREAMED_BYTES;
            if !is_recent && line.is_tool_result() {
                return self.stats.messages.add_tool_result();
            }
            let Some(record) = line.parse(&kinds) else { return };
            match record.kind {
                LineType::CustomTitle => self.name = record.custom_title.text().into(),
                LineType::AiTitle => self.title = record.ai_title.text().into(),
                _ => self.stats.add(&record),
            }
            if is_recent || record.kind == LineType::User {
                let subagent = record.is_sidechain.is_true().then_some("side");
                let events =
                    record.events().into_iter().filter(|event| is_recent || event.kind == EventKind::Prompt);
                events.for_each(|event| self.stream.push(subagent, event));
            }
        });
        let path = &self.session.transcript;
        self.subagents.refresh(path, |subagent, event| self.stream.push(Some(subagent), event));
        match outcome {
            // There is no transcript before the first prompt.
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome.with_context(|| format!("cannot read {}", path.display())),
        }
    }

    /// The user's name for it, or else Claude's.
    pub fn title(&self) -> Option<&str> {
        [self.name.as_str(), &self.title].into_iter().find(|title| !title.is_empty())
    }

    /// With its subagents.
    pub fn spend(&self) -> Spend {
        self.stats.spend_with(self.subagents.list().into_iter().map(|subagent| &subagent.stats))
    }
}
