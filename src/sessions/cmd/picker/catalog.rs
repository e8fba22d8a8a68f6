//! Joins transcripts, live sessions, message counts and the archive into rows.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::row::{MessageCount, Row, SearchState};
use crate::agent::claude::history::{self, Summary};
use crate::sessions::core::drive::Question;
use crate::sessions::core::project::Project;
use crate::sessions::core::session::Session;

pub struct Catalog {
    pub project: Project,
    /// Rows are never removed, so an index always means the same row.
    pub rows: Vec<Row>,
    /// A conversation has a row for each process that has it open, and at least one.
    by_id: HashMap<String, Vec<usize>>,
    by_pid: HashMap<u32, usize>,
    archived: BTreeSet<String>,
    /// For each folder, the name of its project and whether that is the current one.
    projects: HashMap<PathBuf, (String, bool)>,
}

impl Catalog {
    pub fn new(project: Project) -> Self {
        Self {
            project,
            rows: Vec::new(),
            by_id: HashMap::new(),
            by_pid: HashMap::new(),
            archived: BTreeSet::new(),
            projects: HashMap::new(),
        }
    }

    pub fn row_of(&self, pid: u32) -> Option<usize> {
        self.by_pid.get(&pid).copied()
    }

    /// The rows of the conversation that a transcript holds.
    pub fn rows_of(&self, transcript: &Path) -> Vec<usize> {
        self.by_id.get(&history::session_id(transcript)).cloned().unwrap_or_default()
    }

    pub fn set_stored(&mut self, changed: Vec<Summary>, removed: &[PathBuf]) {
        for path in removed {
            for index in self.rows_of(path) {
                self.rows[index].stored.take_if(|stored| stored.path == *path);
            }
        }
        for summary in changed {
            // A project that was moved can leave the same conversation in two folders.
            let replaces = |old: &Summary| old.path == summary.path || old.modified < summary.modified;
            let indices =
                self.by_id.get(&summary.id).cloned().unwrap_or_else(|| vec![self.add_row(&summary.id)]);
            for index in indices {
                let row = &mut self.rows[index];
                if row.stored.as_ref().is_none_or(replaces) {
                    if row.stored.as_ref().is_some_and(|old| old.size > summary.size) && row.found().is_some()
                    {
                        row.search = SearchState::NotStarted;
                    }
                    row.stored = Some(summary.clone());
                    self.refresh(index);
                }
            }
        }
    }

    pub fn set_live(&mut self, sessions: Vec<Session>) {
        let before = std::mem::take(&mut self.by_pid);
        for &index in before.values() {
            let row = &mut self.rows[index];
            if !sessions.iter().any(|session| is_same_moment(session, &row.session)) {
                row.question = None;
            }
            row.is_question_current = false;
            row.session = Session { id: std::mem::take(&mut row.session.id), ..Session::default() };
        }
        // A process that is still in the same conversation keeps its row, so those are placed first.
        let mut placed: Vec<(Option<usize>, Session)> = sessions
            .into_iter()
            .map(|session| {
                let old_row = session.pid().and_then(|pid| before.get(&pid).copied());
                (old_row.filter(|&index| self.rows[index].session.id == session.id), session)
            })
            .collect();
        placed.sort_by_key(|(old_row, _)| old_row.is_none());
        for (old_row, session) in placed {
            let index = old_row.unwrap_or_else(|| self.free_row(&session.id));
            self.by_pid.extend(session.pid().map(|pid| (pid, index)));
            self.rows[index].session = session;
            self.refresh(index);
        }
        for index in before.into_values() {
            self.refresh(index);
            let same_id = &self.by_id[&self.rows[index].session.id];
            let kept = same_id.iter().copied().find(|&other| self.rows[other].is_live()).unwrap_or(index);
            same_id.iter().for_each(|&other| self.rows[other].is_duplicate = other != kept);
        }
    }

    /// It is dropped if the session has moved on since.
    pub fn set_question(&mut self, session: &Session, question: Option<Question>) {
        if let Some(index) = session.pid().and_then(|pid| self.row_of(pid))
            && is_same_moment(session, &self.rows[index].session)
        {
            self.rows[index].question = question;
        }
    }

    pub fn set_archived(&mut self, ids: BTreeSet<String>) {
        self.rows.iter_mut().for_each(|row| row.is_archived = ids.contains(&row.session.id));
        self.archived = ids;
    }

    /// Returns the rows that had no count before.
    pub fn set_counts(&mut self, counts: Vec<(PathBuf, MessageCount)>) -> Vec<usize> {
        let mut first_counted = Vec::new();
        for (transcript, count) in counts {
            for index in self.rows_of(&transcript) {
                if self.rows[index].count.replace(count).is_none() {
                    first_counted.push(index);
                }
            }
        }
        first_counted
    }

    fn refresh(&mut self, index: usize) {
        let row = &mut self.rows[index];
        row.refresh();
        let Some(cwd) = row.cwd() else { return row.set_project("", false) };
        let (name, is_current) = self.projects.entry(cwd.into()).or_insert_with(|| {
            // Asking the folder also finds a worktree that was added after the picker opened.
            let project = Project::of(cwd);
            (project.name(), project.root() == self.project.root() || self.project.holds(cwd))
        });
        row.set_project(name, *is_current);
    }

    /// A row of this conversation that has no process.
    fn free_row(&mut self, id: &str) -> usize {
        let existing = self.by_id.get(id).into_iter().flatten().copied();
        existing
            .filter(|&index| !self.rows[index].is_live())
            .min_by_key(|&index| self.rows[index].is_duplicate)
            .unwrap_or_else(|| self.add_row(id))
    }

    fn add_row(&mut self, id: &str) -> usize {
        let same_id = self.by_id.entry(id.into()).or_default();
        let first = same_id.first().map(|&first| &self.rows[first]);
        let row = Row {
            session: Session { id: id.into(), ..Session::default() },
            stored: first.and_then(|first| first.stored.clone()),
            count: first.and_then(|first| first.count),
            is_duplicate: first.is_some(),
            is_archived: self.archived.contains(id),
            ..Row::default()
        };
        same_id.push(self.rows.len());
        self.rows.push(row);
        self.rows.len() - 1
    }
}

/// Whether these are one session, with no change of state in between.
fn is_same_moment(a: &Session, b: &Session) -> bool {
    a.since == b.since && a.pid() == b.pid() && a.state == b.state && a.id == b.id
}
