//! Which rows show, in what order, and where the cursor is.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::PathBuf;

use super::project::Project;
use super::row::{Order, Row, Sort, State};
use super::search::Search;
use crate::claude::history::{self, Summary};
use crate::sessions::live::Live;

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

pub struct Count {
    pub transcript: PathBuf,
    pub size: u64,
    pub messages: usize,
}

pub struct List {
    pub project: Project,
    filter: Filter,
    order: Order,
    search: Search,
    archived: BTreeSet<String>,
    /// It only grows, so an index names a row for good.
    rows: Vec<Row>,
    /// A conversation has a further row for each further process that has it open.
    by_id: HashMap<String, Vec<usize>>,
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
            project,
            filter,
            order,
            search: Search::new(),
            archived: BTreeSet::new(),
            rows: Vec::new(),
            by_id: HashMap::new(),
            sorted: Vec::new(),
            shown: Vec::new(),
            total: 0,
            cursor: 0,
            held: None,
            top: 0,
        }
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
        &self.rows[self.shown[position]]
    }

    pub fn selected(&self) -> Option<&Row> {
        self.shown.get(self.cursor).map(|&index| &self.rows[index])
    }

    pub fn hits(&mut self, position: usize) -> Vec<u32> {
        self.search.hits(&self.rows[self.shown[position]])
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
        let present = self.rows.iter().filter(|row| any.passes(row)).map(Row::state);
        present.filter(|state| Some(*state) > after).min().map_or(States::Any, States::Only)
    }

    pub fn set_order(&mut self, order: Order) {
        self.order = order;
        self.held = None;
        self.rows.iter_mut().for_each(|row| row.rank = None);
        self.arrange();
    }

    pub fn set_stored(&mut self, changed: Vec<Summary>, removed: &[PathBuf]) {
        for path in removed {
            self.change(&history::session_id(path), |row| {
                row.stored.take_if(|stored| stored.path == *path);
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
        self.arrange();
    }

    pub fn set_live(&mut self, sessions: Vec<Live>) {
        let held_pid = self.held.and_then(|index| self.rows[index].pid());
        let mut before = HashMap::new();
        for (index, row) in self.rows.iter_mut().enumerate() {
            before.extend(row.live.take().map(|live| (live.pid, index)));
        }
        let mut touched: Vec<usize> = before.values().copied().collect();
        // Those that stay take their rows first.
        let own_row = |list: &Self, live: &Live| {
            before.get(&live.pid).copied().filter(|&it| list.rows[it].id == live.id)
        };
        let (staying, new): (Vec<_>, Vec<_>) =
            sessions.into_iter().partition(|live| own_row(self, live).is_some());
        for live in staying.into_iter().chain(new) {
            let index = own_row(self, &live).unwrap_or_else(|| self.vacant_row(&live.id));
            // `/clear` moves a process to a new conversation, and the cursor goes along.
            if held_pid == Some(live.pid) {
                self.held = Some(index);
            }
            self.rows[index].live = Some(live);
            touched.push(index);
        }
        touched.into_iter().for_each(|index| self.describe(index));
        self.arrange();
    }

    pub fn set_archived(&mut self, ids: BTreeSet<String>) {
        self.rows.iter_mut().for_each(|row| row.is_archived = ids.contains(&row.id));
        self.archived = ids;
        self.select();
    }

    pub fn set_counts(&mut self, counts: Vec<Count>) {
        let is_sorted_by_them = self.order.by == Sort::Messages;
        for Count { transcript, size, messages } in counts {
            for &index in self.by_id.get(&history::session_id(&transcript)).into_iter().flatten() {
                let row = &mut self.rows[index];
                if row.counted.replace((messages, size)).is_none() && is_sorted_by_them {
                    row.rank = None;
                }
            }
        }
        if is_sorted_by_them {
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

    fn change(&mut self, id: &str, mut change: impl FnMut(&mut Row)) {
        let indices = self.by_id.get(id).cloned().unwrap_or_else(|| vec![self.add_row(id)]);
        for index in indices {
            change(&mut self.rows[index]);
            self.describe(index);
        }
    }

    fn vacant_row(&mut self, id: &str) -> usize {
        let mut existing = self.by_id.get(id).into_iter().flatten().copied();
        existing.find(|&index| self.rows[index].live.is_none()).unwrap_or_else(|| self.add_row(id))
    }

    fn add_row(&mut self, id: &str) -> usize {
        let (index, twins) = (self.rows.len(), self.by_id.entry(id.into()).or_default());
        let stored = twins.first().and_then(|&twin| self.rows[twin].stored.clone());
        let (is_extra, is_archived) = (!twins.is_empty(), self.archived.contains(id));
        self.rows.push(Row { id: id.into(), stored, is_extra, is_archived, ..Row::default() });
        twins.push(index);
        self.sorted.push(index);
        index
    }

    fn describe(&mut self, index: usize) {
        let row = &mut self.rows[index];
        row.name();
        row.is_in_project = row.cwd().is_some_and(|cwd| self.project.holds(cwd));
    }

    fn arrange(&mut self) {
        let Order { by, is_reversed } = self.order;
        for row in self.rows.iter_mut().filter(|row| row.rank.is_none() && row.is_listed()) {
            row.rank = Some(by.rank(row));
        }
        let rank = |index: &usize| (&self.rows[*index].rank, *index);
        self.sorted.sort_by(|a, b| if is_reversed { rank(b).cmp(&rank(a)) } else { rank(a).cmp(&rank(b)) });
        self.select();
    }

    fn select(&mut self) {
        let mut scored = Vec::new();
        self.total = 0;
        for &index in self.sorted.iter().filter(|&&index| self.filter.passes(&self.rows[index])) {
            self.total += 1;
            scored.extend(self.search.score(&self.rows[index]).map(|score| (index, score)));
        }
        scored.sort_by_key(|&(_, score)| Reverse(score));
        self.shown = scored.into_iter().map(|(index, _)| index).collect();

        let Some(held) = self.held else { return self.cursor = 0 };
        // If its row has gone, the next one has moved up under the cursor.
        self.cursor = self.shown.iter().position(|&index| index == held).unwrap_or(self.cursor);
        self.move_by(0);
    }
}

/// More than any screen has rows. The rest are asked for as these come in.
const MOST_COUNTS: usize = 500;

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
