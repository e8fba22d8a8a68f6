//! Fuzzy matching on a row's title and folder.

use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher};

use super::row::Row;

/// A shorter word, such as `add`, starts an id by accident.
const SHORTEST_ID: usize = 6;

pub struct Search {
    text: String,
    pattern: Pattern,
    matcher: Matcher,
}

impl Search {
    pub fn new() -> Self {
        Self { text: String::new(), pattern: Pattern::default(), matcher: Matcher::new(Config::DEFAULT) }
    }

    pub fn set(&mut self, text: &str) {
        self.text = text.trim().into();
        self.pattern.reparse(text, CaseMatching::Smart, Normalization::Smart);
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Higher is better. `None` if the row does not match.
    pub fn score(&mut self, row: &Row) -> Option<u32> {
        let is_named = |name: &str| !self.is_empty() && name == self.text;
        if self.text.len() >= SHORTEST_ID && row.id.starts_with(&self.text)
            || row.live.as_ref().is_some_and(|live| is_named(live.label()))
        {
            return Some(u32::MAX);
        }
        self.pattern.score(row.searched.slice(..), &mut self.matcher)
    }

    /// Which graphemes of the row's searched text match.
    pub fn hits(&mut self, row: &Row) -> Vec<u32> {
        let mut hits = Vec::new();
        self.pattern.indices(row.searched.slice(..), &mut self.matcher, &mut hits);
        hits
    }
}
