//! `monitor session`: a conversation's figures, over a stream of what happens in it.

mod conversation;
mod header;
mod part;
mod rows;
mod stream;

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::common::{CommonArgs, SessionMonitor};
use super::follower::Follower;
use crate::sessions::core::folders;
use crate::sessions::core::session::Session;
use crate::sessions::ui::page::{Monitor, Page};
use crate::sessions::ui::pager::Output;
use crate::sessions::ui::parts::{PartChoice, Shown};
use conversation::ConversationData;
pub use part::SessionPart;

const PRINTED_EVENTS: usize = 50;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    common: CommonArgs<SessionPart>,
    /// Show only the last N events [default: 50 when printed, all that are kept on screen]
    #[arg(short = 'n', long, value_name = "N")]
    events: Option<usize>,
}

impl Arguments {
    pub fn run(self, configured: PartChoice<SessionPart>) -> Result<u8> {
        let is_live = matches!(self.common.output(), Output::Live);
        let max_events = self.events.unwrap_or(if is_live { usize::MAX } else { PRINTED_EVENTS });
        self.common.show::<ConversationMonitor>(self.common.parts.over(configured), max_events)
    }
}

struct ConversationMonitor {
    conversation: ConversationData,
    max_events: usize,
}

impl SessionMonitor for ConversationMonitor {
    type Options = usize;

    fn open(follower: &Follower, &max_events: &usize) -> Result<Option<Self>> {
        let conversation = follower.session().cloned().map(ConversationData::new);
        Ok(conversation.map(|conversation| ConversationMonitor { conversation, max_events }))
    }

    fn update_session(&mut self, session: &Session) {
        self.conversation.session = session.clone();
    }

    fn empty_json() -> Value {
        json!({ "id": null, "events": [] })
    }
}

impl Monitor for ConversationMonitor {
    type Part = SessionPart;

    fn refresh(&mut self) -> Result<()> {
        self.conversation.read()
    }

    fn watched(&self) -> Vec<PathBuf> {
        let transcript = &self.conversation.session.transcript;
        [vec![transcript.clone()], self.conversation.subagents.folders(transcript)].concat()
    }

    fn page(&self, shown: &Shown<SessionPart>, width: usize) -> Page {
        let ConversationData { session, stats, stream, .. } = &self.conversation;
        if stats.messages.all().is_empty() {
            let explanation = format!("Session {} shows here from its first prompt.", session.short_id());
            return Page::waiting("No prompt yet", &explanation, width);
        }
        let body = rows::lines(
            &stream.select(shown, self.max_events, true),
            shown,
            folders::checkout(&session.cwd),
            width,
        );
        Page::stream(header::lines(&self.conversation, shown, width), body)
    }

    fn json(&self, shown: &Shown<SessionPart>) -> Value {
        let conversation = &self.conversation;
        let ConversationData { session, stats, .. } = conversation;
        json!({
            "id": session.id,
            "state": session.state.name(),
            "title": conversation.title(),
            "transcript": session.transcript.to_string_lossy(),
            "cwd": Some(session.cwd.to_string_lossy()).filter(|cwd| !cwd.is_empty()),
            "model": stats.model,
            "branch": stats.branch,
            "started": stats.started,
            "updated": stats.updated,
            "duration_seconds": stats.seconds(),
            "prompts": stats.prompts(),
            "replies": stats.replies(),
            "context_tokens": stats.context,
            "totals": conversation.spend(),
            "subagents": conversation.subagents.list().len(),
            "tools": stats.messages.tools(),
            "stop_reasons": stats.stop_reasons(),
            "turn_milliseconds": stats.turn_millis,
            "hook_errors": stats.hook_errors,
            "api_errors": stats.api_errors,
            "compactions": stats.compactions,
            "events": conversation.stream.select(shown, self.max_events, shown.has(SessionPart::Threading)),
        })
    }
}
