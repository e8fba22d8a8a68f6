//! What the user has typed. It is matched loosely against a row's name, and exactly against what was said.

use std::cmp::Reverse;
use std::sync::Arc;

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher};

use super::row::{Row, SearchState};
use crate::agent::claude::history::Phrase;

/// A shorter word, such as `add`, would match the start of an id by accident.
const MIN_ID_LENGTH: usize = 6;
/// Shorter text was said in nearly every conversation. This is three Latin letters, or one Chinese character.
const MIN_PHRASE_BYTES: usize = 3;

pub struct Query {
    text: String,
    /// In lower case.
    words: Vec<String>,
    pattern: Pattern,
    matcher: Matcher,
    phrase: Option<Arc<Phrase>>,
}

/// How a row matches, the best first. The numbers are fuzzy scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relevance {
    /// The query is its name, or the start of its id.
    Exact,
    /// Each word of the query is in its row.
    Words(Reverse<u32>),
    /// The query was said in the conversation.
    Said,
    /// The letters of the query are scattered over its row.
    Letters(Reverse<u32>),
}

impl Relevance {
    /// Whether the row matches so well that its transcript need not be searched.
    pub fn needs_no_search(self) -> bool {
        self < Self::Said
    }
}

impl Query {
    pub fn new() -> Self {
        Self {
            text: String::new(),
            words: Vec::new(),
            pattern: Pattern::default(),
            matcher: Matcher::new(Config::DEFAULT),
            phrase: None,
        }
    }

    /// Keeps whatever the search for the old text still tells about each row, so that typing on reads few files.
    pub fn set(&mut self, text: &str, rows: &mut [Row]) {
        let old_phrase = self.phrase.is_some().then(|| phrase_in(&self.text).to_owned());
        self.text = text.trim().into();
        self.words = text.split_whitespace().map(str::to_lowercase).collect();
        self.pattern.reparse(text, CaseMatching::Smart, Normalization::Smart);
        let phrase = phrase_in(&self.text);
        self.phrase =
            if phrase.len() < MIN_PHRASE_BYTES { None } else { Phrase::new(phrase).ok().map(Arc::new) };

        let is_narrower = old_phrase.is_some_and(|old| phrase.contains(&old));
        for row in rows {
            row.search = match (&row.search, &self.phrase) {
                (SearchState::NoMatch { .. }, Some(_)) if is_narrower => continue,
                (SearchState::Found(found), Some(phrase)) if is_narrower => {
                    phrase.match_within(found).map_or(SearchState::NotStarted, SearchState::Found)
                }
                _ => SearchState::NotStarted,
            };
        }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// What to look for in transcripts, if the query is long enough.
    pub fn phrase(&self) -> Option<&Arc<Phrase>> {
        self.phrase.as_ref()
    }

    /// `None` if the row does not match.
    pub fn relevance(&mut self, row: &Row) -> Option<Relevance> {
        let is_id = self.text.len() >= MIN_ID_LENGTH && row.session.id.starts_with(&self.text);
        if self.is_empty() || is_id || row.session.name.as_ref() == Some(&self.text) {
            return Some(Relevance::Exact);
        }
        let score = self.pattern.score(row.searched.slice(..), &mut self.matcher).map(Reverse);
        // A word that is marked with `'`, `^`, `$` or `!` has been matched exactly already.
        let mut words = self.pattern.atoms.iter().zip(&self.words);
        let has_words = score.is_some()
            && words
                .all(|(atom, word)| atom.kind != AtomKind::Fuzzy || row.searched_lowercase.contains(word));
        match score {
            Some(score) if has_words => Some(Relevance::Words(score)),
            _ if row.found().is_some() => Some(Relevance::Said),
            _ => score.map(Relevance::Letters),
        }
    }

    /// Which graphemes of the row's searched text match.
    pub fn highlights(&mut self, row: &Row) -> Vec<u32> {
        let mut indices = Vec::new();
        if self.pattern.indices(row.searched.slice(..), &mut self.matcher, &mut indices).is_none() {
            indices.clear();
        }
        indices
    }
}

/// What was said is always matched exactly, so the mark that asks for that is dropped.
fn phrase_in(query: &str) -> &str {
    query.strip_prefix('\'').unwrap_or(query)
}
