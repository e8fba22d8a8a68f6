//! Tasks as a dependency tree or a table.

use std::collections::{BTreeSet, HashMap};

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::board::Board;
use super::part::TaskPart;
use crate::agent::claude::history::tasks::Task;
use crate::sessions::ui::page::Page;
use crate::sessions::ui::parts::{Preset, Shown};
use crate::sessions::ui::table::{Column, table};
use crate::sessions::ui::{lines, theme};

pub fn page(board: &Board, shown: &Shown<TaskPart>, width: usize) -> Page {
    let all = board.tasks();
    let count = |test: fn(&Task) -> bool| all.iter().filter(|task| test(task)).count();
    let done = count(Task::is_completed);
    let active = count(Task::is_in_progress);
    let if_any =
        |number: usize, what: &str| if number > 0 { format!("{number} {what}") } else { String::new() };
    let summary = [
        format!("Tasks {} {}", lines::gauge(done as u64, all.len() as u64, 10), progress(done, all.len())),
        if_any(active, "in progress"),
        if_any(all.len() - done - active, "pending"),
        if_any(board.unreadable, "unreadable"),
        if board.is_cleared() { "list removed".into() } else { String::new() },
    ];
    let header = [lines::facts(summary, width), vec![lines::rule(width)]].concat();

    let graph = Graph::new(
        all.iter().copied().filter(|task| shown.has(TaskPart::Completed) || !task.is_completed()).collect(),
    );
    // The table takes the tree's place, so that no task is listed twice.
    let body = if shown.has(TaskPart::Table) && !graph.tasks.is_empty() {
        graph.table(width)
    } else if shown.has(TaskPart::Tree) {
        graph.tree(shown, width)
    } else {
        Vec::new()
    };
    Page::new(header, body)
}

fn progress(done: usize, total: usize) -> String {
    format!("{done}/{total} {}%", done * 100 / total.max(1))
}

fn criteria_progress(task: &Task) -> String {
    match &task.criteria()[..] {
        [] => String::new(),
        all => format!("[{}]", progress(all.iter().filter(|criterion| criterion.done).count(), all.len())),
    }
}

/// Tasks by position, and for each those that it blocks and is blocked by. Either end may state a link.
struct Graph<'a> {
    tasks: Vec<&'a Task>,
    blocks: Vec<BTreeSet<usize>>,
    blockers: Vec<BTreeSet<usize>>,
}

impl<'a> Graph<'a> {
    fn new(tasks: Vec<&'a Task>) -> Self {
        let positions: HashMap<&String, usize> =
            tasks.iter().enumerate().map(|(at, task)| (&task.id, at)).collect();
        let mut blocks = vec![BTreeSet::new(); tasks.len()];
        let mut blockers = blocks.clone();
        for (at, task) in tasks.iter().enumerate() {
            let after = task.blocks.iter().filter_map(|id| Some((at, *positions.get(id)?)));
            let before = task.blocked_by.iter().filter_map(|id| Some((*positions.get(id)?, at)));
            for (first, second) in after.chain(before) {
                blocks[first].insert(second);
                blockers[second].insert(first);
            }
        }
        Graph { tasks, blocks, blockers }
    }

    fn open_blockers(&self, at: usize) -> Vec<String> {
        let blockers = self.blockers[at].iter().map(|blocker| self.tasks[*blocker]);
        blockers.filter(|task| !task.is_completed()).map(|task| format!("#{}", task.id)).collect()
    }

    fn status(&self, at: usize) -> (&'static str, String, Style) {
        match self.tasks[at] {
            task if task.is_completed() => ("✓", "completed".into(), theme::good()),
            task if task.is_in_progress() => ("◐", "in progress".into(), theme::accent()),
            _ if !self.open_blockers(at).is_empty() => ("○", "blocked".into(), theme::FAINT),
            task => ("○", task.status.clone(), theme::PLAIN),
        }
    }

    /// Each task appears once, under the first of its blockers to be reached. A cycle starts at its lowest id.
    fn tree(&self, shown: &Shown<TaskPart>, width: usize) -> Vec<Line<'static>> {
        let all = 0..self.tasks.len();
        let mut is_placed = vec![false; self.tasks.len()];
        let mut tree = Vec::new();
        for root in all.clone().filter(|at| self.blockers[*at].is_empty()).chain(all) {
            let mut stack =
                Vec::from_iter(place(&mut is_placed, root).then(|| (root, String::new(), String::new())));
            while let Some((at, branch, mut trunk)) = stack.pop() {
                let children: Vec<usize> =
                    self.blocks[at].iter().copied().filter(|at| place(&mut is_placed, *at)).collect();
                tree.push(self.node(at, branch, width));
                let margin = format!("{trunk}{}", if children.is_empty() { "  " } else { "│ " });
                for mut line in details(self.tasks[at], shown, width.saturating_sub(margin.chars().count())) {
                    line.spans.insert(0, Span::styled(margin.clone(), theme::FAINT));
                    tree.push(line);
                }
                // A long chain would otherwise walk off the right edge.
                if trunk.chars().count() > width / 3 {
                    trunk.pop();
                    trunk.pop();
                }
                for (index, child) in children.iter().rev().enumerate() {
                    let (branch, below) = if index == 0 { ("└ ", "  ") } else { ("├ ", "│ ") };
                    stack.push((*child, format!("{trunk}{branch}"), format!("{trunk}{below}")));
                }
            }
        }
        tree
    }

    fn node(&self, at: usize, branch: String, width: usize) -> Line<'static> {
        let task = self.tasks[at];
        let (mark, _, style) = self.status(at);
        let mut notes = vec![criteria_progress(task)];
        notes.extend(task.owner.as_ref().map(|owner| format!("@{owner}")));
        let blockers = self.open_blockers(at);
        if task.is_in_progress() {
            notes.extend(task.active_form.as_ref().map(|doing| format!("({doing})")));
        } else if !task.is_completed() && !blockers.is_empty() {
            notes.push(format!("(blocked by {})", blockers.join(" ")));
        }
        let notes = notes.into_iter().filter(|note| !note.is_empty());
        let spans = [
            Span::styled(branch, theme::FAINT),
            Span::styled(format!("{mark} #{} ", task.id), style),
            Span::styled(
                task.subject.clone(),
                if task.is_in_progress() { theme::STRONG } else { theme::PLAIN },
            ),
            Span::styled(notes.map(|note| format!(" {note}")).collect::<String>(), theme::FAINT),
        ];
        lines::clipped(spans, width)
    }

    fn table(&self, width: usize) -> Vec<Line<'static>> {
        let columns = [
            Column::right("#"),
            Column::left("Status"),
            Column::left("Task").flexible(),
            Column::left("Owner").flexible().optional(2),
            Column::left("Criteria").optional(3),
            Column::left("Waits for").flexible().optional(1),
        ];
        let row = |(at, task): (usize, &&Task)| {
            let (_, status, style) = self.status(at);
            let rest = [
                task.subject.clone(),
                task.owner.clone().unwrap_or_default(),
                criteria_progress(task),
                self.open_blockers(at).join(" "),
            ];
            [Span::raw(task.id.clone()), Span::styled(status, style)]
                .into_iter()
                .chain(rest.map(Span::raw))
                .collect()
        };
        table(&columns, self.tasks.iter().enumerate().map(row).collect(), width)
    }
}

/// Marks a task as placed, and says whether it was not before.
fn place(is_placed: &mut [bool], at: usize) -> bool {
    !std::mem::replace(&mut is_placed[at], true)
}

fn details(task: &Task, shown: &Shown<TaskPart>, width: usize) -> Vec<Line<'static>> {
    let criteria = task
        .criteria()
        .into_iter()
        .map(|it| format!("[{}] {}", if it.done { 'x' } else { ' ' }, it.description));
    let mut log = task.work_log();
    if shown.preset < Preset::Debug {
        log.drain(..log.len().saturating_sub(3));
    }
    let parts: [(TaskPart, Vec<String>); 4] = [
        (TaskPart::Descriptions, vec![task.description.clone()]),
        (TaskPart::Criteria, criteria.collect()),
        (TaskPart::WorkLog, log.into_iter().map(|entry| format!("log: {entry}")).collect()),
        (
            TaskPart::Metadata,
            task.other_metadata().into_iter().map(|(key, value)| format!("{key}: {value}")).collect(),
        ),
    ];
    let texts = parts.into_iter().filter(|(part, _)| shown.has(*part)).flat_map(|(_, texts)| texts);
    texts.flat_map(|text| lines::wrap(&text, theme::PLAIN, width)).collect()
}
