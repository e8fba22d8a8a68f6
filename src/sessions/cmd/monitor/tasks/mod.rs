//! `monitor tasks`: Claude's task list.

mod board;
mod view;

use std::env;
use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::options::{self, Shown};
use super::{Common, Follower, Monitor, Page, Preset};
use crate::agent::claude::history::tasks::{self, Task};
use crate::sessions::core::variables;
use crate::sessions::ui::page::Toggle;
use crate::text::short_path;
use board::Board;

const LIST_VARIABLE: &str = "CLAUDE_CODE_TASK_LIST_ID";

#[derive(clap::Args)]
pub struct Args {
    /// Show the list of this name [default: the one that the session uses]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["name", "project", "pane"])]
    list: Option<String>,
    #[command(flatten)]
    common: Common<Part>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    Tree,
    Table,
    Completed,
    Descriptions,
    Criteria,
    WorkLog,
    Metadata,
}

impl options::Part for Part {
    fn key_and_preset(self) -> (char, Preset) {
        match self {
            Part::Tree => ('t', Preset::Minimal),
            Part::Table => ('b', Preset::Normal),
            Part::Completed => ('c', Preset::Minimal),
            Part::Descriptions => ('d', Preset::Verbose),
            Part::Criteria => ('a', Preset::Verbose),
            Part::WorkLog => ('w', Preset::Verbose),
            Part::Metadata => ('m', Preset::Verbose),
        }
    }
}

impl Args {
    pub fn run(self) -> Result<u8> {
        let shown = self.common.shown(|settings| settings.tasks)?;
        let inherited =
            env::var(LIST_VARIABLE).ok().filter(|list| !list.is_empty() && !self.common.target.is_given());
        let is_list = |name: &String| !name.is_empty() && tasks::dir(name).is_dir();
        let (follower, list) = match self.list {
            Some(list) => (None, Some(list)),
            None => match self.common.target.follow() {
                Ok(follower) => (Some(follower), inherited),
                Err(error) => (None, Some(self.common.target.name.clone().filter(is_list).ok_or(error)?)),
            },
        };
        self.common.show(TaskMonitor { follower, list, shown, board: None })
    }
}

struct TaskMonitor {
    follower: Option<Follower>,
    /// The list that was asked for, or that the followed Claude was started with.
    list: Option<String>,
    shown: Shown<Part>,
    board: Option<Board>,
}

impl TaskMonitor {
    fn tasks(&self) -> Vec<&Task> {
        self.board.as_ref().map(Board::tasks).unwrap_or_default()
    }
}

impl Monitor for TaskMonitor {
    fn refresh(&mut self) -> Result<()> {
        let subject = self.follower.as_mut().and_then(|follower| {
            follower.refresh();
            follower.subject()
        });
        if let Some(pid) = subject.and_then(|subject| subject.pid) {
            // Nothing on disk ties a session to a named list; only Claude's environment does.
            self.list =
                variables::of_process(pid, &[LIST_VARIABLE]).into_values().find(|list| !list.is_empty());
        }
        let Some(name) = self.list.as_ref().or(subject.map(|subject| &subject.id)) else { return Ok(()) };
        self.board.take_if(|board| board.name != *name);
        self.board.get_or_insert_with(|| Board::new(name)).refresh();
        Ok(())
    }

    fn watched(&self) -> Vec<PathBuf> {
        let board = self.board.iter().map(|board| tasks::dir(&board.name));
        self.follower.iter().flat_map(Follower::watched).chain(board).collect()
    }

    fn page(&self, width: usize) -> Page {
        let Some(board) = &self.board else {
            return self.follower.as_ref().map(|follower| follower.waiting(width)).unwrap_or_default();
        };
        let dir = tasks::dir(&board.name);
        match &board.tasks()[..] {
            [] if tasks::was_used(&dir) => Page::waiting(
                "No open tasks",
                "Claude Code removes a list once all of it is completed.",
                width,
            ),
            [] => {
                let hint = "Current models have no task tools unless Claude starts with CLAUDE_CODE_ENABLE_TODO_TOOLS=1.";
                Page::waiting("No tasks yet", &format!("{hint}\nLooking in {}", short_path(&dir)), width)
            }
            tasks => view::page(tasks, board.is_cleared(), &self.shown, width),
        }
    }

    fn json(&self) -> Value {
        let tasks = self.tasks();
        let row = |task: &&Task| {
            let mut row = json!(task);
            row["acceptance_criteria"] = json!(task.criteria());
            row["work_log"] = json!(task.work_log());
            row
        };
        let shown = tasks.iter().filter(|task| self.shown.has(Part::Completed) || !task.is_completed());
        json!({
            "list": self.board.as_ref().map(|board| &board.name),
            "total": tasks.len(),
            "completed": tasks.iter().filter(|task| task.is_completed()).count(),
            "tasks": shown.map(row).collect::<Value>(),
        })
    }

    fn toggles(&self) -> Vec<Toggle> {
        self.shown.toggles()
    }

    fn toggle(&mut self, key: char) {
        self.shown.toggle(key);
    }
}
