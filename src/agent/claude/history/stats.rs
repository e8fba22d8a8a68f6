//! Running figures for one transcript.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Kind, Record, Spend, stable_hash};

#[derive(Default)]
pub struct Stats {
    pub model: String,
    pub branch: String,
    pub version: String,
    pub started: Option<i64>,
    pub updated: Option<i64>,
    pub prompts: u64,
    /// The size of the latest request, in tokens.
    pub context: u64,
    pub tools: BTreeMap<String, u64>,
    pub turn_millis: Vec<u64>,
    pub hook_errors: Vec<String>,
    pub api_errors: u64,
    pub compactions: u64,
    replies: HashMap<u64, Reply>,
    tool_ids: HashSet<u64>,
    /// Claude Code's own total, which also covers calls that leave no line, and when it was taken.
    reported: Option<(f64, Option<i64>)>,
    /// How many replies that total covers.
    reported_replies: usize,
}

#[derive(Default)]
struct Reply {
    spend: Spend,
    time: Option<i64>,
    stop_reason: String,
    /// How many came before it.
    number: usize,
}

impl Stats {
    pub const KINDS: [Kind; 5] =
        [Kind::User, Kind::Assistant, Kind::System, Kind::Attachment, Kind::CostState];

    pub fn add(&mut self, record: &Record) {
        let time = record.time();
        self.started = self.started.or(time);
        self.updated = self.updated.max(time);
        let latest = [(&mut self.branch, record.git_branch), (&mut self.version, record.version)];
        for (kept, text) in latest.map(|(kept, field)| (kept, field.text())) {
            if !text.is_empty() {
                text.as_ref().clone_into(kept);
            }
        }
        self.prompts += u64::from(record.prompt().is_some());
        self.api_errors += u64::from(record.is_api_error_message.is_true());
        self.hook_errors.extend(record.hook_errors());
        match &*record.subtype.text() {
            "turn_duration" => self.turn_millis.extend(record.duration_ms.get::<u64>()),
            "compact_boundary" => {
                self.compactions += 1;
                self.context = record.compact_metadata.member("postTokens").get().unwrap_or(0);
            }
            _ => {}
        }
        if record.is_reply() {
            self.add_reply(record, time);
        } else if let Some(dollars) = record.total_cost_usd.get()
            && !record.has_unknown_model_cost.is_true()
        {
            self.reported = Some((dollars, self.updated));
            self.reported_replies = self.replies.len();
        }
    }

    fn add_reply(&mut self, record: &Record, time: Option<i64>) {
        let message = &record.message;
        let (spend, number) = (Spend::of(message), self.replies.len());
        let reply = self.replies.entry(record.message_key()).or_insert_with(|| Reply {
            time,
            number,
            ..Reply::default()
        });
        if spend.supersedes(&reply.spend) {
            reply.spend = spend;
        }
        let stop_reason = message.stop_reason.text();
        if !stop_reason.is_empty() {
            stop_reason.as_ref().clone_into(&mut reply.stop_reason);
        }
        message.model.text().as_ref().clone_into(&mut self.model);
        self.context = spend.tokens.context();
        for call in message.tool_calls().filter(|call| self.tool_ids.insert(stable_hash(call.id.json()))) {
            *self.tools.entry(call.name.text().into()).or_default() += 1;
        }
    }

    pub fn replies(&self) -> u64 {
        self.replies.len() as u64
    }

    pub fn tool_calls(&self) -> u64 {
        self.tools.values().sum()
    }

    pub fn seconds(&self) -> u64 {
        self.started.zip(self.updated).map_or(0, |(started, updated)| updated.abs_diff(started))
    }

    pub fn stop_reasons(&self) -> BTreeMap<String, u64> {
        let mut counts = BTreeMap::new();
        for reply in self.replies.values().filter(|reply| !reply.stop_reason.is_empty()) {
            *counts.entry(reply.stop_reason.clone()).or_default() += 1;
        }
        counts
    }

    /// The spend of this transcript and `others` together, each message once. Claude Code's own cost
    /// is used as far as it goes, and list prices from there on.
    pub fn spend_with<'a>(&'a self, others: impl IntoIterator<Item = &'a Stats>) -> Spend {
        let mut replies: HashMap<u64, (Spend, bool)> = self
            .replies
            .iter()
            .map(|(key, reply)| (*key, (reply.spend, reply.number < self.reported_replies)))
            .collect();
        for (key, reply) in others.into_iter().flat_map(|other| &other.replies) {
            let is_reported = self.reported.is_some_and(|(_, until)| reply.time <= until);
            let (kept, _) = replies.entry(*key).or_insert((reply.spend, is_reported));
            if reply.spend.supersedes(kept) {
                *kept = reply.spend;
            }
        }
        let (mut earlier, mut total) = (Spend::default(), Spend::default());
        for (spend, is_reported) in replies.into_values() {
            *(if is_reported { &mut earlier } else { &mut total }) += spend;
        }
        // A run that crashed is missing from Claude Code's total, which then falls short of ours.
        let reported = self.reported.map_or(0, |(dollars, _)| (dollars * 1e9).round() as u64);
        if reported > earlier.nanodollars {
            earlier = Spend { tokens: earlier.tokens, nanodollars: reported, unpriced_tokens: 0 };
        }
        total += earlier;
        total
    }
}

/// The most frequent first.
pub fn ranked(counts: &BTreeMap<String, u64>) -> Vec<(&str, u64)> {
    let mut ranked: Vec<_> = counts.iter().map(|(name, count)| (name.as_str(), *count)).collect();
    ranked.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    ranked
}
