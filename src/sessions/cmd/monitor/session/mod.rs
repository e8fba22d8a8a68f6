//! `monitor session`: a conversation's figures, over a stream of what happens in it.

mod header;
mod stream;

use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::options::{self, Shown};
use super::{Common, Follower, Monitor, Page, Preset, Subject};
use crate::agent::claude::history::{EventKind, Kind, Reader, Spend, Stats, Subagents};
use crate::sessions::ui::page::Toggle;
use stream::Stream;

/// Further than this from the end, a transcript gives its figures and prompts but no other events.
const STREAMED_BYTES: u64 = 2 << 20;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common<Part>,
    /// Show only the last N events [default: 50 when printed, all that are kept on screen]
    #[arg(short = 'n', long, value_name = "N")]
    events: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    Prompts,
    Thinking,
    Tools,
    Results,
    Replies,
    Notices,
    Errors,
    Threading,
    Sidechains,
    Tokens,
    Histogram,
    StopReasons,
    Turns,
    HookErrors,
    Ids,
}

impl options::Part for Part {
    fn key_and_preset(self) -> (char, Preset) {
        match self {
            Part::Prompts => ('p', Preset::Minimal),
            Part::Thinking => ('t', Preset::Normal),
            Part::Tools => ('c', Preset::Minimal),
            Part::Results => ('r', Preset::Normal),
            Part::Replies => ('a', Preset::Minimal),
            Part::Notices => ('n', Preset::Normal),
            Part::Errors => ('e', Preset::Minimal),
            Part::Threading => ('h', Preset::Debug),
            Part::Sidechains => ('s', Preset::Verbose),
            Part::Tokens => ('1', Preset::Normal),
            Part::Histogram => ('2', Preset::Normal),
            Part::StopReasons => ('3', Preset::Normal),
            Part::Turns => ('4', Preset::Normal),
            Part::HookErrors => ('5', Preset::Normal),
            Part::Ids => ('i', Preset::Debug),
        }
    }
}

impl Args {
    pub fn run(self) -> Result<u8> {
        let shown = self.common.shown(|settings| settings.session)?;
        let limit = self.events.unwrap_or(if self.common.is_live() { usize::MAX } else { 50 });
        self.common.show(SessionMonitor {
            follower: self.common.target.follow()?,
            shown,
            limit,
            conversation: None,
        })
    }
}

struct SessionMonitor {
    follower: Follower,
    shown: Shown<Part>,
    limit: usize,
    conversation: Option<Conversation>,
}

struct Conversation {
    subject: Subject,
    reader: Reader,
    /// The user's name for it, and Claude's.
    titles: [String; 2],
    stats: Stats,
    subagents: Subagents,
    stream: Stream,
}

impl Conversation {
    fn new(subject: Subject) -> Conversation {
        let (titles, stats, subagents, stream) = Default::default();
        Conversation { reader: Reader::new(&subject.transcript), subject, titles, stats, subagents, stream }
    }

    fn read(&mut self) -> Result<()> {
        let kinds = [&Stats::KINDS[..], &[Kind::CustomTitle, Kind::AiTitle]].concat();
        let outcome = self.reader.read(|line| {
            let is_recent = line.from_end < STREAMED_BYTES;
            if !is_recent && line.is_tool_result() {
                return;
            }
            let Some(record) = line.parse(&kinds) else { return };
            match record.kind {
                Kind::CustomTitle => self.titles[0] = record.custom_title.text().into(),
                Kind::AiTitle => self.titles[1] = record.ai_title.text().into(),
                _ => self.stats.add(&record),
            }
            if is_recent || record.kind == Kind::User {
                let agent = record.is_sidechain.is_true().then_some("side");
                let events =
                    record.events().into_iter().filter(|event| is_recent || event.kind == EventKind::Prompt);
                events.for_each(|event| self.stream.push(agent, event));
            }
        });
        let path = &self.subject.transcript;
        self.subagents.refresh(path, |agent, event| self.stream.push(Some(agent), event));
        match outcome {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome.with_context(|| format!("cannot read {}", path.display())),
        }
    }

    fn title(&self) -> Option<&str> {
        self.titles.iter().map(String::as_str).find(|title| !title.is_empty())
    }

    fn spend(&self) -> Spend {
        self.stats.spend_with(self.subagents.list().into_iter().map(|agent| &agent.stats))
    }
}

impl Monitor for SessionMonitor {
    fn refresh(&mut self) -> Result<()> {
        if self.follower.refresh() || self.conversation.as_ref().is_none_or(|known| known.reader.is_stale()) {
            self.conversation = self.follower.subject().cloned().map(Conversation::new);
        }
        self.conversation.as_mut().map_or(Ok(()), Conversation::read)
    }

    fn watched(&self) -> Vec<PathBuf> {
        let mut paths = self.follower.watched();
        if let Some(Conversation { subject, subagents, .. }) = &self.conversation {
            paths.push(subject.transcript.clone());
            paths.extend(subagents.folders(&subject.transcript));
        }
        paths
    }

    fn page(&self, width: usize) -> Page {
        let Some(conversation) = &self.conversation else { return self.follower.waiting(width) };
        if conversation.stats.prompts() + conversation.stats.replies() == 0 {
            let id = &conversation.subject.id;
            return Page::waiting(
                "No prompt yet",
                &format!("Session {id} shows here from its first prompt."),
                width,
            );
        }
        let body = conversation.stream.lines(&self.shown, self.limit, width);
        Page::stream(header::lines(conversation, &self.shown, width), body)
    }

    fn json(&self) -> Value {
        let Some(conversation) = &self.conversation else { return json!({ "id": null, "events": [] }) };
        let Conversation { subject, stats, .. } = conversation;
        json!({
            "id": subject.id,
            "title": conversation.title(),
            "transcript": subject.transcript.to_string_lossy(),
            "cwd": subject.cwd.as_ref().map(|cwd| cwd.to_string_lossy()),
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
            "events": conversation.stream.select(&self.shown, self.limit),
        })
    }

    fn toggles(&self) -> Vec<Toggle> {
        self.shown.toggles()
    }

    fn toggle(&mut self, key: char) {
        self.shown.toggle(key);
    }
}
