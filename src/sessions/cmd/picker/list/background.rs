//! What the rows still need from the worker threads, and taking it in: message counts, questions and search results.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::List;
use crate::agent::claude::history::{Phrase, Summary};
use crate::sessions::cmd::picker::order::Sort;
use crate::sessions::cmd::picker::row::{MessageCount, Row, SearchState};
use crate::sessions::core::drive::Question;
use crate::sessions::core::session::Session;

/// More than any screen has rows. The rest are asked for as these come in.
const MAX_COUNTS_AT_ONCE: usize = 500;

impl List {
    pub fn set_counts(&mut self, counts: Vec<(PathBuf, MessageCount)>) {
        let first_counted = self.catalog.set_counts(counts);
        if self.order.by == Sort::Messages {
            for index in first_counted {
                if let Some(key) = &mut self.sort_keys[index] {
                    *key = Sort::Messages.key(&self.catalog.rows[index]);
                }
            }
            self.sort();
        }
    }

    /// The transcripts, with their sizes, whose counts the rows in view or the order still lack.
    pub fn uncounted(&self, in_view: Range<usize>) -> Vec<(PathBuf, u64)> {
        let positions = if self.order.by == Sort::Messages { 0..self.len() } else { in_view };
        let uncounted = |row: &Row| {
            let Summary { path, size, .. } = row.stored.as_ref()?;
            row.count.is_none_or(|count| count.size != *size).then(|| (path.clone(), *size))
        };
        positions.map(|position| self.row(position)).filter_map(uncounted).take(MAX_COUNTS_AT_ONCE).collect()
    }

    /// The session at this position, if it is blocked and what it asks should be read now.
    pub fn take_unread_question(&mut self, position: usize) -> Option<Session> {
        let row = &mut self.catalog.rows[self.shown[position].0];
        let was_current = std::mem::replace(&mut row.is_question_current, true);
        (row.is_blocked() && !was_current).then(|| row.session.clone())
    }

    /// Marks the question at this position to be read again.
    pub fn reread_question(&mut self, position: usize) {
        if let Some(&(index, _)) = self.shown.get(position) {
            self.catalog.rows[index].is_question_current = false;
        }
    }

    pub fn set_question(&mut self, session: &Session, question: Option<Question>) {
        self.catalog.set_question(session, question);
    }

    /// What a session asks now, as far as is known.
    pub fn question_of(&self, session: &Session) -> Option<&Question> {
        self.catalog.rows[self.catalog.row_of(session.pid()?)?].question.as_ref()
    }

    /// The transcripts, with their sizes, that must now be searched. Their rows are marked as being searched.
    pub fn start_searches(&mut self) -> Vec<(PathBuf, u64)> {
        let mut transcripts = Vec::new();
        for &index in &self.to_search {
            let row = &mut self.catalog.rows[index];
            let Some(Summary { path, size, .. }) = &row.stored else { continue };
            row.search = match row.search {
                SearchState::NotStarted => SearchState::Running,
                // A transcript that has grown is searched again, but nothing waits for that.
                SearchState::NoMatch { size: searched } if searched != *size => {
                    SearchState::NoMatch { size: *size }
                }
                _ => continue,
            };
            transcripts.push((path.clone(), *size));
        }
        transcripts
    }

    /// Results for an earlier query are dropped.
    pub fn finish_searches(&mut self, phrase: &Arc<Phrase>, results: Vec<(PathBuf, SearchState)>) {
        if self.query.phrase().is_some_and(|current| Arc::ptr_eq(current, phrase)) {
            for (transcript, result) in results {
                for index in self.catalog.rows_of(&transcript) {
                    self.catalog.rows[index].search = result.clone();
                }
            }
            self.select();
        }
    }

    /// For when the searches that are running will never report.
    pub fn forget_running_searches(&mut self) {
        for row in self.catalog.rows.iter_mut().filter(|row| row.search == SearchState::Running) {
            row.search = SearchState::NotStarted;
        }
    }

    /// Whether some transcript has not been searched even once for this query.
    pub fn is_searching(&self) -> bool {
        let is_pending = |row: &Row| {
            row.stored.is_some() && matches!(row.search, SearchState::NotStarted | SearchState::Running)
        };
        self.to_search.iter().any(|&index| is_pending(&self.catalog.rows[index]))
    }
}
