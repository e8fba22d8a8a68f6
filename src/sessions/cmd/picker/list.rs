//! Which rows show, in what order, and where the cursor is.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;

use super::catalog::{Catalog, Count};
use super::project::Project;
use super::row::{Order, Row, Sort, State};
use super::search::Search;
use crate::agent::claude::history::Summary;
use crate::sessions::core::session::Session;

/// More than any screen has rows. The rest are asked for as these come in.
const MOST_COUNTS: usize = 500;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Filter {
    pub all_projects: bool,
    pub archive: bool,
    pub states: States,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum States {
    #[default]
    Any,
    Live,
    Only(State),
}

pub struct List {
    catalog: Catalog,
    filter: Filter,
    order: Order,
    search: Search,
    sorted: Vec<usize>,
    shown: Vec<usize>,
    /// How many rows pass the filter, whatever is searched for.
    total: usize,
    cursor: usize,
    /// The row that the cursor follows. With none it stays at the top.
    held: Option<usize>,
    top: usize,
}

impl List {
    pub fn new(project: Project, filter: Filter, order: Order) -> Self {
        Self {
            catalog: Catalog::new(project),
            filter,
            order,
            search: Search::new(),
            sorted: Vec::new(),
            shown: Vec::new(),
            total: 0,
            cursor: 0,
            held: None,
            top: 0,
        }
    }

    pub fn project(&self) -> &Project {
        &self.catalog.project
    }

    pub fn filter(&self) -> Filter {
        self.filter
    }

    pub fn order(&self) -> Order {
        self.order
    }

    pub fn is_searching(&self) -> bool {
        !self.search.is_empty()
    }

    /// How many rows show, and how many would without the search.
    pub fn tally(&self) -> (usize, usize) {
        (self.shown.len(), self.total)
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn row(&self, position: usize) -> &Row {
        &self.catalog.rows[self.shown[position]]
    }

    pub fn selected(&self) -> Option<&Row> {
        self.shown.get(self.cursor).map(|&index| &self.catalog.rows[index])
    }

    pub fn hits(&mut self, position: usize) -> Vec<u32> {
        self.search.hits(&self.catalog.rows[self.shown[position]])
    }

    /// Scrolls no further than it takes to show the cursor, and returns the positions in view.
    pub fn scroll_into(&mut self, height: usize) -> Range<usize> {
        self.top = self.top.max((self.cursor + 1).saturating_sub(height)).min(self.cursor);
        self.top = self.top.min(self.shown.len().saturating_sub(height));
        self.top..self.shown.len().min(self.top + height)
    }

    pub fn move_by(&mut self, rows: isize) {
        self.cursor = self.cursor.saturating_add_signed(rows).min(self.shown.len().saturating_sub(1));
        self.hold();
    }

    pub fn is_held(&self) -> bool {
        self.held.is_some()
    }

    /// From now on the cursor stays with its row.
    pub fn hold(&mut self) {
        self.held = self.shown.get(self.cursor).copied();
    }

    pub fn set_search(&mut self, text: &str) {
        self.search.set(text);
        self.held = None;
        self.select();
    }

    pub fn set_filter(&mut self, filter: Filter) {
        self.filter = filter;
        self.cursor = 0;
        self.select();
    }

    /// Any state, the live ones, then in turn each that some row has.
    pub fn next_states(&self) -> States {
        let after = match self.filter.states {
            States::Any => return States::Live,
            States::Live => None,
            States::Only(state) => Some(state),
        };
        let any = Filter { states: States::Any, ..self.filter };
        let present = self.catalog.rows.iter().filter(|row| any.passes(row)).map(Row::state);
        present.filter(|state| Some(*state) > after).min().map_or(States::Any, States::Only)
    }

    pub fn set_order(&mut self, order: Order) {
        self.order = order;
        self.held = None;
        self.catalog.rows.iter_mut().for_each(|row| row.rank = None);
        self.arrange();
    }

    pub fn set_stored(&mut self, changed: Vec<Summary>, removed: &[PathBuf]) {
        self.catalog.set_stored(changed, removed);
        self.arrange();
    }

    pub fn set_live(&mut self, sessions: Vec<Session>) {
        let pid = self.held.and_then(|index| self.catalog.rows[index].live.as_ref()).and_then(Session::pid);
        self.catalog.set_live(sessions);
        // `/clear` moves a process to a new conversation, and the cursor goes along.
        self.held = pid.and_then(|pid| self.catalog.row_of(pid)).or(self.held);
        self.arrange();
    }

    pub fn set_archived(&mut self, ids: BTreeSet<String>) {
        self.catalog.set_archived(ids);
        self.select();
    }

    pub fn set_counts(&mut self, counts: Vec<Count>) {
        let fresh = self.catalog.set_counts(counts);
        if self.order.by == Sort::Messages {
            fresh.into_iter().for_each(|index| self.catalog.rows[index].rank = None);
            self.arrange();
        }
    }

    /// The transcripts, with their sizes, whose counts the rows in view or the order still lack.
    pub fn uncounted(&self, in_view: Range<usize>) -> Vec<(PathBuf, u64)> {
        let positions = if self.order.by == Sort::Messages { 0..self.shown.len() } else { in_view };
        let uncounted = |row: &Row| {
            let Summary { path, size, .. } = row.stored.as_ref()?;
            row.counted.is_none_or(|(_, counted)| counted != *size).then(|| (path.clone(), *size))
        };
        positions.map(|position| self.row(position)).filter_map(uncounted).take(MOST_COUNTS).collect()
    }

    fn arrange(&mut self) {
        let Order { by, is_reversed } = self.order;
        for row in self.catalog.rows.iter_mut().filter(|row| row.rank.is_none() && row.is_listed()) {
            row.rank = Some(by.rank(row));
        }
        self.sorted.extend(self.sorted.len()..self.catalog.rows.len());
        let rank = |index: &usize| (&self.catalog.rows[*index].rank, *index);
        self.sorted.sort_by(|a, b| if is_reversed { rank(b).cmp(&rank(a)) } else { rank(a).cmp(&rank(b)) });
        self.select();
    }

    fn select(&mut self) {
        let mut scored = Vec::new();
        self.total = 0;
        for &index in self.sorted.iter().filter(|&&index| self.filter.passes(&self.catalog.rows[index])) {
            self.total += 1;
            scored.extend(self.search.score(&self.catalog.rows[index]).map(|score| (index, score)));
        }
        scored.sort_by_key(|&(_, score)| Reverse(score));
        self.shown = scored.into_iter().map(|(index, _)| index).collect();

        let Some(held) = self.held else { return self.cursor = 0 };
        // If its row has gone, the next one has moved up under the cursor.
        self.cursor = self.shown.iter().position(|&index| index == held).unwrap_or(self.cursor);
        self.move_by(0);
    }
}

impl Filter {
    fn passes(self, row: &Row) -> bool {
        let has_state = match self.states {
            States::Any => true,
            States::Live => row.live.is_some(),
            States::Only(state) => row.state() == state,
        };
        has_state
            && row.is_listed()
            && row.is_put_away() == self.archive
            && (self.all_projects || row.is_in_project)
    }
}
