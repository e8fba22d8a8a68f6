//! Counts each prompt and reply of a transcript once, with its usage.
//!
//! A reply takes several lines, and forks and subagents hold copies of it. All of them get the same key, so that
//! whoever adds up several transcripts can count each key once.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::hash::{extend_hash, stable_hash};
use super::line::Line;
use super::price::Spend;
use super::record::{Block, ParsedLine};
use super::repeat::LastReply;
use super::role::LineRole;
use super::usage::Tokens;

/// No reply takes longer than this many seconds from one of its lines to the next.
const LONGEST_GAP: u64 = 3600;

pub struct CountedMessage {
    pub key: u64,
    /// Of its first line, in Unix seconds.
    pub time: Option<i64>,
    /// The reply's own model call, then any that the API added, such as an advisor's. A prompt has none.
    pub calls: Vec<ModelCall>,
    pub tool_calls: u64,
}

pub struct ModelCall {
    pub model: String,
    pub spend: Spend,
}

impl CountedMessage {
    pub fn spend(&self) -> Spend {
        self.calls.iter().map(|call| call.spend).sum()
    }

    /// The size of the request that this reply answers.
    pub fn context_tokens(&self) -> u64 {
        self.calls.first().map_or(0, |call| call.spend.tokens.context())
    }
}

#[derive(Default)]
pub struct Messages {
    list: Vec<CountedMessage>,
    /// Where each key is in `list`.
    positions: HashMap<u64, usize>,
    tools: BTreeMap<String, u64>,
    seen_tool_calls: HashSet<u64>,
    /// The replies since the last prompt that have no request id, by message id.
    open_replies: HashMap<u64, OpenReply>,
    tool_results: u64,
    last_reply: Option<(LastReply, usize)>,
}

/// What the latest line of a reply said, by which to judge whether the next one with its id continues it.
struct OpenReply {
    key: u64,
    time: Option<i64>,
    context_tokens: u64,
    tool_results: u64,
}

impl Messages {
    /// In the order of their first lines.
    pub fn all(&self) -> &[CountedMessage] {
        &self.list
    }

    /// How often each tool was called.
    pub fn tools(&self) -> &BTreeMap<String, u64> {
        &self.tools
    }

    /// Like [`Messages::add`], but parses as little as it can. Returns the record if it had to parse one.
    pub fn add_line<'a>(&mut self, line: Line<'a>) -> Option<ParsedLine<'a>> {
        if let Some((last, position)) = &self.last_reply
            && let Some(blocks) = last.more_blocks(line)
        {
            self.add_tool_calls(*position, &blocks);
            return None;
        }
        if line.is_tool_result() {
            self.add_tool_result();
            return None;
        }
        let record = line.parse_message()?;
        if let Some(position) = self.count(&record)
            && has_anthropic_id(&record)
        {
            self.last_reply = LastReply::of(line, &record).map(|last| (last, position));
        }
        Some(record)
    }

    /// Takes in a line, and returns the prompt or reply that it belongs to.
    pub fn add(&mut self, record: &ParsedLine) -> Option<&CountedMessage> {
        self.count(record).map(|position| &self.list[position])
    }

    /// Stands in for [`Messages::add`] on a tool's result that is not worth parsing.
    pub fn add_tool_result(&mut self) {
        self.tool_results += 1;
    }

    fn count(&mut self, record: &ParsedLine) -> Option<usize> {
        match record.role() {
            LineRole::Reply => return Some(self.add_reply(record)),
            LineRole::ToolResult => self.add_tool_result(),
            LineRole::Prompt if !record.is_sidechain.is_true() => {
                self.open_replies.clear();
                return Some(self.position_of(line_key(record), record));
            }
            _ => {}
        }
        None
    }

    fn add_reply(&mut self, record: &ParsedLine) -> usize {
        let key = self.reply_key(record);
        let position = self.position_of(key, record);
        let calls = model_calls(record);
        let spend: Spend = calls.iter().map(|call| call.spend).sum();
        let message = &mut self.list[position];
        if message.calls.is_empty() || spend.supersedes(&message.spend()) {
            message.calls = calls;
        }
        self.add_tool_calls(position, record.message.blocks());
        position
    }

    fn position_of(&mut self, key: u64, record: &ParsedLine) -> usize {
        *self.positions.entry(key).or_insert_with(|| {
            self.list.push(CountedMessage { key, time: record.time(), calls: Vec::new(), tool_calls: 0 });
            self.list.len() - 1
        })
    }

    fn add_tool_calls(&mut self, position: usize, blocks: &[Block]) {
        let message = &mut self.list[position];
        for call in blocks.iter().filter(|block| block.is_tool_call()) {
            if self.seen_tool_calls.insert(extend_hash(message.key, call.id.json())) {
                message.tool_calls += 1;
                *self.tools.entry(call.name.text().into()).or_default() += 1;
            }
        }
    }

    /// A relay may give one message id to many replies. The request id then tells them apart. If there is none,
    /// the time of a reply's first line does, which its copies keep.
    fn reply_key(&mut self, record: &ParsedLine) -> u64 {
        let id = record.message.id.text();
        let request_id = record.request_id.text();
        if has_anthropic_id(record) {
            return stable_hash(&id);
        }
        if !request_id.is_empty() {
            return extend_hash(stable_hash(&id), &request_id);
        }
        if id.is_empty() {
            return line_key(record);
        }
        let id = stable_hash(&id);
        let mut latest = OpenReply {
            key: extend_hash(id, record.timestamp.json()),
            time: record.time(),
            context_tokens: record.message.usage.as_ref().map_or(0, |usage| Tokens::from(usage).context()),
            tool_results: self.tool_results,
        };
        if let Some(open) = self.open_replies.get(&id).filter(|open| open.goes_on_in(&latest, record)) {
            latest.key = open.key;
        }
        let key = latest.key;
        self.open_replies.insert(id, latest);
        key
    }
}

impl OpenReply {
    fn goes_on_in(&self, next: &OpenReply, record: &ParsedLine) -> bool {
        if self.time.zip(next.time).is_some_and(|(earlier, later)| later.abs_diff(earlier) > LONGEST_GAP) {
            return false;
        }
        // One call of a reply can have its result before the reply's next call is written.
        let is_parallel_call =
            self.context_tokens == next.context_tokens && record.message.tool_calls().next().is_some();
        self.tool_results == next.tool_results || is_parallel_call
    }
}

/// Whether the reply came from Anthropic's API, whose message ids are unique.
fn has_anthropic_id(record: &ParsedLine) -> bool {
    let id = record.message.id.text();
    id.starts_with("msg_") && id.len() >= 24 && record.request_id.text().starts_with("req_")
}

/// The key of a message that has only one line.
fn line_key(record: &ParsedLine) -> u64 {
    let uuid = record.uuid.json();
    stable_hash(if uuid.is_empty() { record.timestamp.json() } else { uuid })
}

fn model_calls(record: &ParsedLine) -> Vec<ModelCall> {
    let model = record.message.model.text();
    let Some(usage) = &record.message.usage else {
        return vec![ModelCall { model: model.into(), spend: Spend::default() }];
    };
    let mut calls = vec![ModelCall { spend: Spend::of(&model, usage), model: model.to_string() }];
    for further in usage.further_calls() {
        let named = further.model.text();
        let model = if named.is_empty() { &model } else { &named };
        calls.push(ModelCall { spend: Spend::of(model, &further), model: model.to_string() });
    }
    calls
}
