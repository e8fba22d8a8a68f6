//! Joins transcripts, live sessions, counts and the archive into rows.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use super::project::Project;
use super::row::Row;
use crate::agent::claude::history::{self, Summary};
use crate::sessions::core::session::Session;

pub struct Count {
    pub transcript: PathBuf,
    pub size: u64,
    pub messages: usize,
}

pub struct Catalog {
    pub project: Project,
    /// It only grows, so an index names a row for good.
    pub rows: Vec<Row>,
    /// A conversation has a further row for each further process that has it open.
    by_id: HashMap<String, Vec<usize>>,
    by_pid: HashMap<u32, usize>,
    archived: BTreeSet<String>,
}

impl Catalog {
    pub fn new(project: Project) -> Self {
        Self {
            project,
            rows: Vec::new(),
            by_id: HashMap::new(),
            by_pid: HashMap::new(),
            archived: BTreeSet::new(),
        }
    }

    pub fn row_of(&self, pid: u32) -> Option<usize> {
        self.by_pid.get(&pid).copied()
    }

    pub fn set_stored(&mut self, changed: Vec<Summary>, removed: &[PathBuf]) {
        for path in removed {
            self.change(&history::session_id(path), |row| {
                _ = row.stored.take_if(|stored| stored.path == *path)
            });
        }
        for summary in changed {
            // A project that was moved can leave the same conversation in two folders.
            let is_newer = |old: &Summary| old.path == summary.path || old.modified < summary.modified;
            self.change(&summary.id, |row| {
                if row.stored.as_ref().is_none_or(is_newer) {
                    row.stored = Some(summary.clone());
                }
            });
        }
    }

    pub fn set_live(&mut self, mut sessions: Vec<Session>) {
        let mut before = std::mem::take(&mut self.by_pid);
        let vacated: Vec<usize> = before.values().copied().collect();
        vacated.iter().for_each(|&index| self.rows[index].live = None);
        before.retain(|pid, index| {
            sessions.iter().any(|live| live.pid() == Some(*pid) && live.id == self.rows[*index].id)
        });
        // Those that stay take their rows first.
        sessions.sort_by_key(|live| !live.pid().is_some_and(|pid| before.contains_key(&pid)));
        for live in sessions {
            let Some(pid) = live.pid() else { continue };
            let index = before.get(&pid).copied().unwrap_or_else(|| self.vacant_row(&live.id));
            self.by_pid.insert(pid, index);
            self.rows[index].live = Some(live);
            self.rows[index].describe(&self.project);
        }
        for index in vacated {
            self.rows[index].describe(&self.project);
            let twins = &self.by_id[&self.rows[index].id];
            let standing =
                twins.iter().copied().find(|&twin| self.rows[twin].live.is_some()).unwrap_or(index);
            twins.iter().for_each(|&twin| self.rows[twin].is_extra = twin != standing);
        }
    }

    pub fn set_archived(&mut self, ids: BTreeSet<String>) {
        self.rows.iter_mut().for_each(|row| row.is_archived = ids.contains(&row.id));
        self.archived = ids;
    }

    /// Returns the rows that had no count before.
    pub fn set_counts(&mut self, counts: Vec<Count>) -> Vec<usize> {
        let mut fresh = Vec::new();
        for Count { transcript, size, messages } in counts {
            let indices = self.by_id.get(&history::session_id(&transcript)).into_iter().flatten();
            fresh.extend(
                indices.filter(|&&index| self.rows[index].counted.replace((messages, size)).is_none()),
            );
        }
        fresh
    }

    fn change(&mut self, id: &str, mut change: impl FnMut(&mut Row)) {
        for index in self.by_id.get(id).cloned().unwrap_or_else(|| vec![self.add_row(id)]) {
            change(&mut self.rows[index]);
            self.rows[index].describe(&self.project);
        }
    }

    fn vacant_row(&mut self, id: &str) -> usize {
        let existing = self.by_id.get(id).into_iter().flatten().copied();
        existing
            .filter(|&index| self.rows[index].live.is_none())
            .min_by_key(|&index| self.rows[index].is_extra)
            .unwrap_or_else(|| self.add_row(id))
    }

    fn add_row(&mut self, id: &str) -> usize {
        let twins = self.by_id.entry(id.into()).or_default();
        let twin = twins.first().map(|&twin| &self.rows[twin]);
        let row = Row {
            id: id.into(),
            stored: twin.and_then(|twin| twin.stored.clone()),
            counted: twin.and_then(|twin| twin.counted),
            is_extra: twin.is_some(),
            is_archived: self.archived.contains(id),
            ..Row::default()
        };
        twins.push(self.rows.len());
        self.rows.push(row);
        self.rows.len() - 1
    }
}
