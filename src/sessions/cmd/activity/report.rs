//! The sums by day, hour, model, project and session, in local time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use serde::Serialize;
use serde_json::{Value, json};

use super::digest::{Counts, SharedMessage, Slot};
use super::ledger::LedgerEntry;
use super::projects::ProjectRoots;
use crate::agent::claude::history::{self, Spend, stable_hash};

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
    /// The hashed ids of the sessions that took part.
    pub sessions: HashSet<u64>,
}

#[derive(Default)]
pub struct SessionTotals {
    pub counts: Counts,
    pub project: String,
    /// The first and last day of the period on which it had a message.
    pub days: Option<(Date, Date)>,
    /// `None` if it has been deleted.
    pub transcript: Option<PathBuf>,
}

pub struct ActivityReport {
    pub period: Period,
    /// The root of the only project that is counted.
    pub project: Option<String>,
    pub totals: Group,
    pub days: BTreeMap<Date, Group>,
    pub models: BTreeMap<String, Group>,
    pub projects: BTreeMap<String, Group>,
    /// By id.
    pub sessions: BTreeMap<String, SessionTotals>,
    /// Messages in each hour of the day.
    pub hours: [u64; 24],
}

impl ActivityReport {
    pub fn empty(period: Period, project: Option<String>) -> ActivityReport {
        ActivityReport {
            period,
            project,
            totals: Group::default(),
            days: BTreeMap::new(),
            models: BTreeMap::new(),
            projects: BTreeMap::new(),
            sessions: BTreeMap::new(),
            hours: [0; 24],
        }
    }

    pub fn new(
        transcripts: &[LedgerEntry],
        projects: &ProjectRoots,
        period: Period,
        only: Option<String>,
    ) -> ActivityReport {
        let mut report = ActivityReport::empty(period, only);
        let counted_copies = counted_copies(transcripts);
        for (index, transcript) in transcripts.iter().enumerate() {
            let digest = &transcript.digest;
            let project = projects.root(digest);
            if report.project.as_ref().is_some_and(|only| only != project) {
                continue;
            }
            let mut slots: Vec<(&Slot, Counts)> =
                digest.sums.iter().map(|slot| (slot, slot.counts)).collect();
            for message in &digest.apart {
                // The session took part in a message even if another copy of it is the one that is counted.
                let is_counted = counted_copies.get(&message.key) == Some(&index);
                let counts = |slot: &Slot| if is_counted { slot.counts } else { Counts::default() };
                slots.extend(message.slots.iter().map(|slot| (slot, counts(slot))));
            }
            report.add(transcript, project, &slots);
        }
        report
    }

    fn add(&mut self, transcript: &LedgerEntry, project: &str, slots: &[(&Slot, Counts)]) {
        let id = &transcript.digest.session;
        let session = stable_hash(id);
        let mut total = Counts::default();
        let mut days = None;
        for &(slot, counts) in slots {
            let local = self.period.zone.to_datetime(Timestamp::from_second(slot.time).unwrap_or_default());
            if self.period.first.is_some_and(|first| local.date() < first) {
                continue;
            }
            total += counts;
            days = Some(widened(days, (local.date(), local.date())));
            self.hours[local.hour() as usize] += counts.messages();
            self.days.entry(local.date()).or_default().add(counts, session);
            if !slot.model.is_empty() {
                self.models.entry(slot.model.clone()).or_default().add(counts, session);
            }
        }
        let Some(days) = days else { return };
        self.totals.add(total, session);
        self.projects.entry(project.into()).or_default().add(total, session);
        let totals = self.sessions.entry(id.clone()).or_default();
        totals.counts += total;
        totals.days = Some(widened(totals.days, days));
        let own_transcript = transcript.path.as_ref().filter(|path| history::is_conversation(path));
        if own_transcript.is_some() || totals.project.is_empty() {
            totals.project = project.into();
            totals.transcript = own_transcript.cloned();
        }
    }

    pub fn unpriced_models(&self) -> Vec<&str> {
        let unpriced = self.models.iter().filter(|(_, group)| group.counts.spend.unpriced_tokens > 0);
        unpriced.map(|(model, _)| model.as_str()).collect()
    }

    pub fn json(&self) -> Value {
        let named = |key: &str, name: Value, group: &Group| {
            let mut row = json!(JsonRow::new(group.sessions.len(), group.counts));
            row[key] = name;
            row
        };
        let rows = |key, groups| {
            let groups = costliest_first(groups, |group: &Group| group.counts);
            groups.into_iter().map(move |(name, group)| named(key, json!(name), group)).collect::<Value>()
        };
        let session = |(id, totals): (&String, &SessionTotals)| {
            let mut row = json!(JsonRow::new(1, totals.counts));
            row["session"] = json!(id);
            row["project"] = json!(totals.project);
            row["first_day"] = json!(totals.days.map(|(first, _)| first));
            row["last_day"] = json!(totals.days.map(|(_, last)| last));
            row["deleted"] = json!(totals.transcript.is_none());
            row
        };
        let mut report = json!({
            "since": self.period.first,
            "project": self.project,
            "prices_date": history::prices_date(),
            "unpriced_models": self.unpriced_models(),
            "totals": JsonRow::new(self.totals.sessions.len(), self.totals.counts),
            "hours": self.hours,
        });
        report["days"] = self.days.iter().map(|(date, group)| named("date", json!(date), group)).collect();
        report["models"] = rows("model", &self.models);
        report["projects"] = rows("project", &self.projects);
        report["sessions"] =
            costliest_first(&self.sessions, |totals| totals.counts).into_iter().map(session).collect();
        report
    }
}

impl Group {
    fn add(&mut self, counts: Counts, session: u64) {
        self.counts += counts;
        self.sessions.insert(session);
    }

    pub fn merge(&mut self, other: &Group) {
        self.counts += other.counts;
        self.sessions.extend(&other.sessions);
    }
}

fn widened(range: Option<(Date, Date)>, (first, last): (Date, Date)) -> (Date, Date) {
    range.map_or((first, last), |(earliest, latest)| (earliest.min(first), latest.max(last)))
}

/// For the key of each message that was kept apart, the index of the transcript whose copy counts. That is the copy
/// with the final usage, then the fullest, then the one in the oldest file. A key that is in some digest's sums, as a
/// deleted transcript's can be, is counted there already and is left out.
fn counted_copies(transcripts: &[LedgerEntry]) -> HashMap<u64, usize> {
    let rank = |index: usize, message: &SharedMessage| {
        let Counts { tool_calls, spend, .. } = message.counts();
        let digest = &transcripts[index].digest;
        let origin = (message.slots.first().map(|slot| slot.time), digest.created, &digest.name);
        (spend.tokens.output_tokens, spend.tokens.total(), tool_calls, Reverse(origin))
    };
    let mut best: HashMap<u64, (usize, &SharedMessage)> = HashMap::new();
    for (index, transcript) in transcripts.iter().enumerate() {
        for message in &transcript.digest.apart {
            let kept = best.entry(message.key).or_insert((index, message));
            if rank(index, message) > rank(kept.0, kept.1) {
                *kept = (index, message);
            }
        }
    }
    if !best.is_empty() {
        transcripts
            .iter()
            .flat_map(|transcript| &transcript.digest.summed)
            .for_each(|key| _ = best.remove(key));
    }
    best.into_iter().map(|(key, (index, _))| (key, index)).collect()
}

pub fn costliest_first<T>(rows: &BTreeMap<String, T>, counts: impl Fn(&T) -> Counts) -> Vec<(&String, &T)> {
    let mut rows: Vec<_> = rows.iter().collect();
    rows.sort_by_cached_key(|(_, row)| {
        let spend = counts(row).spend;
        Reverse((spend.nanodollars, spend.tokens.total()))
    });
    rows
}

#[derive(Serialize)]
struct JsonRow {
    sessions: usize,
    messages: u64,
    prompts: u64,
    replies: u64,
    tool_calls: u64,
    #[serde(flatten)]
    spend: Spend,
}

impl JsonRow {
    fn new(sessions: usize, counts: Counts) -> JsonRow {
        let Counts { prompts, replies, tool_calls, spend } = counts;
        JsonRow { sessions, messages: counts.messages(), prompts, replies, tool_calls, spend }
    }
}
