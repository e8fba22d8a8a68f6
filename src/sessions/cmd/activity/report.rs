//! The sums by day, hour, model and project, in local time.

use std::collections::{BTreeMap, HashSet};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use serde::Serialize;
use serde_json::{Value, json};

use super::digest::{Counts, Entry};
use crate::agent::claude::history::{self, Spend};

#[derive(Clone)]
pub struct Period {
    pub days: Option<u32>,
    pub first: Option<Date>,
    pub today: Date,
    zone: TimeZone,
}

impl Period {
    /// Today and the days before it, or all time.
    pub fn last(days: Option<u32>) -> Period {
        let zone = TimeZone::system();
        let today = zone.to_datetime(Timestamp::now()).date();
        let span = days.and_then(|days| Span::new().try_days(days - 1).ok());
        Period { days, first: span.and_then(|span| today.checked_sub(span).ok()), today, zone }
    }
}

#[derive(Default)]
pub struct Group {
    pub counts: Counts,
    pub sessions: HashSet<u64>,
}

pub struct Report {
    pub period: Period,
    pub totals: Group,
    pub days: BTreeMap<Date, Group>,
    pub models: BTreeMap<String, Group>,
    pub projects: BTreeMap<String, Group>,
    /// Messages in each hour of the day.
    pub hours: [u64; 24],
    pub unreadable: Vec<String>,
}

impl Report {
    pub fn new(period: Period) -> Report {
        let (totals, days, models, projects, hours, unreadable) = Default::default();
        Report { period, totals, days, models, projects, hours, unreadable }
    }

    pub fn add(&mut self, entry: &Entry, session: u64, project: &str) {
        let local = self.period.zone.to_datetime(Timestamp::from_second(entry.time).unwrap_or_default());
        if Some(local.date()) < self.period.first {
            return;
        }
        self.hours[local.hour() as usize] += entry.counts.messages();
        let groups = [
            Some(&mut self.totals),
            Some(self.days.entry(local.date()).or_default()),
            Some(self.projects.entry(project.into()).or_default()),
            (!entry.model.is_empty()).then(|| self.models.entry(entry.model.clone()).or_default()),
        ];
        for group in groups.into_iter().flatten() {
            group.counts += entry.counts;
            group.sessions.insert(session);
        }
    }

    pub fn unpriced_models(&self) -> Vec<&str> {
        let unpriced = self.models.iter().filter(|(_, group)| group.counts.spend.unpriced_tokens > 0);
        unpriced.map(|(model, _)| model.as_str()).collect()
    }

    pub fn json(&self) -> Value {
        let named = |key: &str, name: Value, group: &Group| {
            let mut row = json!(Row::from(group));
            row[key] = name;
            row
        };
        let rows = |key, groups| {
            costliest_first(groups).into_iter().map(move |(name, group)| named(key, json!(name), group))
        };
        json!({
            "since": self.period.first,
            "prices_date": history::prices_date(),
            "unpriced_models": self.unpriced_models(),
            "totals": Row::from(&self.totals),
            "days": self.days.iter().map(|(date, group)| named("date", json!(date), group)).collect::<Value>(),
            "models": rows("model", &self.models).collect::<Value>(),
            "projects": rows("project", &self.projects).collect::<Value>(),
            "hours": self.hours,
        })
    }
}

pub fn costliest_first(groups: &BTreeMap<String, Group>) -> Vec<(&String, &Group)> {
    let mut groups: Vec<_> = groups.iter().collect();
    groups.sort_by_key(|(_, group)| {
        std::cmp::Reverse((group.counts.spend.nanodollars, group.counts.spend.tokens.total()))
    });
    groups
}

#[derive(Serialize)]
struct Row {
    sessions: usize,
    messages: u64,
    prompts: u64,
    replies: u64,
    tool_calls: u64,
    #[serde(flatten)]
    spend: Spend,
}

impl From<&Group> for Row {
    fn from(group: &Group) -> Row {
        let Counts { prompts, replies, tool_calls, spend } = group.counts;
        Row {
            sessions: group.sessions.len(),
            messages: group.counts.messages(),
            prompts,
            replies,
            tool_calls,
            spend,
        }
    }
}
