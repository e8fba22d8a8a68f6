//! Running figures for one transcript.

use std::collections::{BTreeMap, HashMap};

use super::messages::{CountedMessage, Messages};
use super::price::Spend;
use super::record::{LineType, ParsedLine};
use super::role::LineRole;

#[derive(Default)]
pub struct Stats {
    pub model: String,
    pub branch: String,
    pub version: String,
    pub started: Option<i64>,
    pub updated: Option<i64>,
    /// The size of the latest request, in tokens.
    pub context: u64,
    pub turn_millis: Vec<u64>,
    pub hook_errors: Vec<String>,
    pub api_errors: u64,
    pub compactions: u64,
    pub messages: Messages,
    /// By the key of each reply.
    stop_reasons: HashMap<u64, String>,
    reported: Option<ReportedCost>,
}

/// Claude Code's own total for a session. It also covers the calls that leave no line, such as those for titles.
struct ReportedCost {
    nanodollars: u64,
    time: Option<i64>,
    /// How many of this transcript's messages it covers.
    messages: usize,
}

impl Stats {
    pub const KINDS: [LineType; 5] =
        [LineType::User, LineType::Assistant, LineType::System, LineType::Attachment, LineType::CostState];

    pub fn add(&mut self, record: &ParsedLine) {
        let time = record.time();
        self.started = self.started.or(time);
        self.updated = self.updated.max(time);
        set_unless_empty(&mut self.branch, &record.git_branch.text());
        set_unless_empty(&mut self.version, &record.version.text());
        self.hook_errors.extend(record.hook_errors());

        let message = self.messages.add(record);
        match record.role() {
            LineRole::Reply => {
                set_unless_empty(&mut self.model, &record.message.model.text());
                if let Some(message) = message {
                    self.context = message.context_tokens();
                    let stop_reason = self.stop_reasons.entry(message.key).or_default();
                    set_unless_empty(stop_reason, &record.message.stop_reason.text());
                }
            }
            LineRole::ApiError => self.api_errors += 1,
            LineRole::TurnEnd => self.turn_millis.extend(record.duration_ms.get::<u64>()),
            LineRole::Compaction => {
                self.compactions += 1;
                self.context = record.compact_metadata.member("postTokens").get().unwrap_or(0);
            }
            _ => {}
        }
        if let Some(dollars) = record.total_cost_usd.get::<f64>()
            && !record.has_unknown_model_cost.is_true()
        {
            let nanodollars = (dollars * 1e9).round() as u64;
            let messages = self.messages.all().len();
            self.reported = Some(ReportedCost { nanodollars, time: self.updated, messages });
        }
    }

    /// Empty outside a repository and on no branch, where Claude Code writes `HEAD`.
    pub fn named_branch(&self) -> &str {
        if self.branch == "HEAD" { "" } else { &self.branch }
    }

    pub fn prompts(&self) -> u64 {
        self.messages.all().len() as u64 - self.replies()
    }

    pub fn replies(&self) -> u64 {
        self.stop_reasons.len() as u64
    }

    pub fn tool_calls(&self) -> u64 {
        self.messages.tools().values().sum()
    }

    pub fn seconds(&self) -> u64 {
        self.started.zip(self.updated).map_or(0, |(started, updated)| updated.abs_diff(started))
    }

    pub fn stop_reasons(&self) -> BTreeMap<String, u64> {
        let mut counts = BTreeMap::new();
        for reason in self.stop_reasons.values().filter(|reason| !reason.is_empty()) {
            *counts.entry(reason.clone()).or_default() += 1;
        }
        counts
    }

    /// The spend of this transcript and of its subagents together, each message once. Claude Code's own cost is
    /// used as far as it goes, and list prices from there on.
    pub fn spend_with<'a>(&'a self, subagents: impl IntoIterator<Item = &'a Stats>) -> Spend {
        let reported = self.reported.as_ref();
        let own = self.messages.all().iter().enumerate();
        let own = own.map(|(index, message)| (message, reported.is_some_and(|cost| index < cost.messages)));
        let theirs = subagents.into_iter().flat_map(|subagent| subagent.messages.all());
        let theirs = theirs.map(|message| (message, reported.is_some_and(|cost| message.time <= cost.time)));

        let mut distinct: HashMap<u64, (&CountedMessage, bool)> = HashMap::new();
        for (message, is_reported) in own.chain(theirs) {
            let (best, _) = distinct.entry(message.key).or_insert((message, is_reported));
            if message.spend().supersedes(&best.spend()) {
                *best = message;
            }
        }
        let sum = |wanted: bool| -> Spend {
            let messages = distinct.values().filter(|(_, is_reported)| *is_reported == wanted);
            messages.map(|(message, _)| message.spend()).sum()
        };
        let mut total = sum(true);
        // A run that crashed is missing from Claude Code's total, which is then lower than ours.
        if let Some(cost) = reported.filter(|cost| cost.nanodollars > total.nanodollars) {
            total.nanodollars = cost.nanodollars;
            total.unpriced_tokens = 0;
        }
        total += sum(false);
        total
    }
}

fn set_unless_empty(value: &mut String, text: &str) {
    if !text.is_empty() {
        text.clone_into(value);
    }
}

/// The most frequent first.
pub fn ranked(counts: &BTreeMap<String, u64>) -> Vec<(&str, u64)> {
    let mut ranked: Vec<_> = counts.iter().map(|(name, count)| (name.as_str(), *count)).collect();
    ranked.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    ranked
}
