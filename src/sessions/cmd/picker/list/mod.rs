//! Which rows show, in what order, and where the cursor is.

mod background;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;

use unicode_width::UnicodeWidthStr;

use super::catalog::Catalog;
use super::filter::Filter;
use super::order::{Order, SortKey};
use super::query::{Query, Relevance};
use super::row::Row;
use crate::agent::claude::history::{Match, Summary};
use crate::sessions::core::project::Project;
use crate::sessions::core::session::{Session, State};

pub struct List {
    catalog: Catalog,
    filter: Filter,
    order: Order,
    query: Query,
    /// By row. A key is taken when the row first shows or the user sorts, so that no later change moves the row.
    sort_keys: Vec<Option<SortKey>>,
    /// The rows that have a key.
    sorted: Vec<usize>,
    shown: Vec<(usize, Relevance)>,
    /// The rows that pass the filter, and that only a search of their transcripts can place.
    to_search: Vec<usize>,
    totals: Totals,
    cursor: usize,
    /// The row that the cursor follows. With none it stays at the top.
    followed: Option<usize>,
    /// The first position in view.
    top: usize,
}

/// Figures over the rows that pass the filter, whatever is searched for. The layout rests on them, and so stands
/// still while the user types.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub rows: usize,
    pub blocked: usize,
    pub widest_project: usize,
    pub widest_branch: usize,
}

impl List {
    pub fn new(project: Project, filter: Filter, order: Order) -> Self {
        Self {
            catalog: Catalog::new(project),
            filter,
            order,
            query: Query::new(),
            sort_keys: Vec::new(),
            sorted: Vec::new(),
            shown: Vec::new(),
            to_search: Vec::new(),
            totals: Totals::default(),
            cursor: 0,
            followed: None,
            top: 0,
        }
    }

    pub fn project(&self) -> &Project {
        &self.catalog.project
    }

    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    pub fn order(&self) -> Order {
        self.order
    }

    pub fn query(&self) -> &Query {
        &self.query
    }

    pub fn totals(&self) -> Totals {
        self.totals
    }

    /// How many rows show.
    pub fn len(&self) -> usize {
        self.shown.len()
    }

    /// The state of each row that the filter would pass in any state.
    pub fn states_in_scope(&self) -> impl Iterator<Item = State> {
        self.catalog.rows.iter().filter(|row| self.filter.is_in_scope(row)).map(|row| row.session.state)
    }

    /// How many blocked sessions are left out because they belong to other projects.
    pub fn blocked_elsewhere(&self) -> usize {
        if self.filter.all_projects {
            return 0;
        }
        self.catalog.rows.iter().filter(|row| row.is_blocked() && !row.is_in_project).count()
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn row(&self, position: usize) -> &Row {
        &self.catalog.rows[self.shown[position].0]
    }

    pub fn selected(&self) -> Option<&Row> {
        (self.cursor < self.len()).then(|| self.row(self.cursor))
    }

    pub fn relevance(&self, position: usize) -> Option<Relevance> {
        self.shown.get(position).map(|(_, relevance)| *relevance)
    }

    /// The matching line, if the row shows because of what was said in it.
    pub fn match_at(&self, position: usize) -> Option<&Match> {
        if self.relevance(position)? == Relevance::Said { self.row(position).found() } else { None }
    }

    pub fn highlights(&mut self, position: usize) -> Vec<u32> {
        match self.shown[position] {
            (_, Relevance::Said) => Vec::new(),
            (index, _) => self.query.highlights(&self.catalog.rows[index]),
        }
    }

    /// How many lines of the screen a row takes.
    pub fn height_of(&self, position: usize) -> usize {
        1 + usize::from(self.match_at(position).is_some() || self.row(position).is_blocked())
    }

    /// Scrolls no further than it takes to show the cursor and fill the lines. Returns the positions in view.
    pub fn scroll_into(&mut self, lines: usize) -> Range<usize> {
        let highest_with_cursor =
            self.len().min(self.cursor + 1) - self.fitting((0..=self.cursor).rev(), lines);
        let lowest_that_fills = self.len() - self.fitting((0..self.len()).rev(), lines);
        self.top = self.top.max(highest_with_cursor).min(self.cursor).min(lowest_that_fills);
        self.top..self.top + self.fitting(self.top..self.len(), lines)
    }

    /// How many of these rows fit. The first always does.
    fn fitting(&self, positions: impl Iterator<Item = usize>, lines: usize) -> usize {
        let mut used = 0;
        let fits = |position: &usize| {
            let is_first = used == 0;
            used += self.height_of(*position);
            is_first || used <= lines
        };
        positions.filter(|position| *position < self.len()).take_while(fits).count()
    }

    pub fn move_by(&mut self, rows: isize) {
        self.cursor = self.cursor.saturating_add_signed(rows).min(self.len().saturating_sub(1));
        self.follow_selected();
    }

    pub fn is_following(&self) -> bool {
        self.followed.is_some()
    }

    /// From now on the cursor stays with its row.
    pub fn follow_selected(&mut self) {
        self.followed = self.shown.get(self.cursor).map(|(index, _)| *index);
    }

    pub fn set_query(&mut self, text: &str) {
        self.query.set(text, &mut self.catalog.rows);
        self.followed = None;
        self.select();
    }

    pub fn change_filter(&mut self, change: impl FnOnce(&mut Filter)) {
        change(&mut self.filter);
        self.cursor = 0;
        self.select();
    }

    pub fn set_order(&mut self, order: Order) {
        self.order = order;
        self.followed = None;
        self.sort_keys.clear();
        self.sorted.clear();
        self.sort();
    }

    pub fn set_stored(&mut self, changed: Vec<Summary>, removed: &[PathBuf]) {
        self.catalog.set_stored(changed, removed);
        self.sort();
    }

    pub fn set_live(&mut self, sessions: Vec<Session>) {
        let pid = self.followed.and_then(|index| self.catalog.rows[index].session.pid());
        self.catalog.set_live(sessions);
        // `/clear` moves a process to a new conversation, and the cursor goes along.
        self.followed = pid.and_then(|pid| self.catalog.row_of(pid)).or(self.followed);
        self.sort();
    }

    pub fn set_archived(&mut self, ids: BTreeSet<String>) {
        self.catalog.set_archived(ids);
        self.select();
    }

    fn sort(&mut self) {
        self.sort_keys.resize_with(self.catalog.rows.len(), || None);
        for (index, (key, row)) in self.sort_keys.iter_mut().zip(&self.catalog.rows).enumerate() {
            if key.is_none() && row.is_listed() {
                *key = Some(self.order.by.key(row));
                self.sorted.push(index);
            }
        }
        let key = |index: &usize| self.sort_keys[*index].as_ref().expect("each sorted row has a key");
        self.sorted.sort_by(|a, b| self.order.compare(key(a), key(b)));
        self.select();
    }

    /// Applies the filter and the query.
    fn select(&mut self) {
        let rows = &self.catalog.rows;
        self.totals = Totals::default();
        self.shown.clear();
        self.to_search.clear();
        for &index in self.sorted.iter().filter(|&&index| self.filter.passes(&rows[index])) {
            let row = &rows[index];
            self.totals.rows += 1;
            self.totals.blocked += usize::from(row.is_blocked());
            self.totals.widest_project = self.totals.widest_project.max(row.project.width());
            self.totals.widest_branch = self.totals.widest_branch.max(row.branch.width());
            let relevance = self.query.relevance(row);
            if self.query.phrase().is_some() && !relevance.is_some_and(Relevance::needs_no_search) {
                self.to_search.push(index);
            }
            self.shown.extend(relevance.map(|relevance| (index, relevance)));
        }
        if !self.query.is_empty() {
            let is_buried =
                |index: usize, relevance| rows[index].is_finished_run() && relevance != Relevance::Exact;
            let is_loose = |relevance| relevance > Relevance::Said;
            self.shown.sort_by_key(|&(index, relevance)| {
                (is_loose(relevance), is_buried(index, relevance), relevance)
            });
        }

        let Some(followed) = self.followed else {
            self.cursor = 0;
            return;
        };
        // If its row has gone, the next one has moved up under the cursor.
        self.cursor = self.shown.iter().position(|(index, _)| *index == followed).unwrap_or(self.cursor);
        self.move_by(0);
    }
}
