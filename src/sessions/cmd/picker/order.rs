//! The orders in which conversations can be listed.

use std::cmp::{Ordering, Reverse};

use serde::Deserialize;

use super::row::Row;
use crate::sessions::core::session::UrgencyKey;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Sort {
    #[default]
    #[value(alias = "status")]
    State,
    #[value(alias = "title")]
    #[serde(alias = "title")]
    Name,
    #[value(alias = "folder")]
    Project,
    Messages,
    Age,
    Created,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Order {
    pub by: Sort,
    pub is_reversed: bool,
}

/// A row's values at the moment that it was sorted.
pub struct SortKey {
    is_finished_run: bool,
    value: Value,
    /// Among equals the newest comes first.
    last_active: Reverse<i64>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Value {
    Urgency(UrgencyKey),
    Text(String),
    LargestFirst(Reverse<i64>),
}

impl Sort {
    pub fn next(self) -> Self {
        match self {
            Self::State => Self::Name,
            Self::Name => Self::Project,
            Self::Project => Self::Messages,
            Self::Messages => Self::Age,
            Self::Age => Self::Created,
            Self::Created => Self::State,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::State => "state",
            Self::Name => "name",
            Self::Project => "project",
            Self::Messages => "messages",
            Self::Age => "age",
            Self::Created => "created",
        }
    }

    pub fn key(self, row: &Row) -> SortKey {
        let value = match self {
            Self::State => Value::Urgency(row.session.urgency()),
            Self::Name => Value::Text(row.name.to_lowercase()),
            Self::Project => Value::Text(row.project.to_lowercase()),
            Self::Messages => Value::LargestFirst(Reverse(row.messages().map_or(-1, |count| count as i64))),
            Self::Age => Value::LargestFirst(Reverse(row.last_active())),
            Self::Created => Value::LargestFirst(Reverse(row.created())),
        };
        SortKey { is_finished_run: row.is_finished_run(), value, last_active: Reverse(row.last_active()) }
    }
}

impl Order {
    /// Finished headless runs come last in every order, since one Ralph loop can leave dozens of them.
    pub fn compare(self, a: &SortKey, b: &SortKey) -> Ordering {
        let forwards = a.value.cmp(&b.value).then(a.last_active.cmp(&b.last_active));
        let ordering = if self.is_reversed { forwards.reverse() } else { forwards };
        a.is_finished_run.cmp(&b.is_finished_run).then(ordering)
    }
}
