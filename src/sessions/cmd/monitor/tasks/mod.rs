//! `monitor tasks`: Claude's task list.

mod board;
mod part;
mod view;

use std::env;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::common::{CommonArgs, SessionMonitor};
use super::follower::Follower;
use crate::agent::claude::history::tasks::{self, HOW_TO_ENABLE, Task};
use crate::agent::claude::variables::TASK_LIST;
use crate::sessions::core::session::Session;
use crate::sessions::ui::page::{Monitor, Page};
use crate::sessions::ui::pager;
use crate::sessions::ui::parts::{PartChoice, Shown};
use crate::system::process;
use crate::text::short_path;
use board::Board;
pub use part::TaskPart;

#[derive(clap::Args)]
pub struct Arguments {
    /// Show the list of this name [default: the one that the session uses]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["name", "project", "pane"])]
    list: Option<String>,
    #[command(flatten)]
    common: CommonArgs<TaskPart>,
}

impl Arguments {
    pub fn run(self, configured: PartChoice<TaskPart>) -> Result<u8> {
        let shown = self.common.parts.over(configured);
        let target = &self.common.target;
        let is_list = |name: &String| {
            !name.is_empty() && Board::new(name, None).dir.is_dir() && target.follow(true).is_err()
        };
        if let Some(list) = self.list.or_else(|| target.name.clone().filter(is_list)) {
            return pager::show(&mut Board::new(&list, None), shown, self.common.output());
        }
        let inherited = if target.is_given() { None } else { env::var(TASK_LIST).ok() };
        self.common.show::<Board>(shown, inherited.filter(|list| !list.is_empty()))
    }
}

impl SessionMonitor for Board {
    /// The list to show while no Claude is known to use another.
    type Options = Option<String>;

    fn open(follower: &Follower, list: &Option<String>) -> Result<Option<Self>> {
        Ok(list
            .as_ref()
            .or(follower.session().map(|session| &session.id))
            .map(|name| Board::new(name, follower.session())))
    }

    fn update_session(&mut self, session: &Session) {
        let Some(pid) = session.pid() else { return };
        // Nothing on disk ties a session to a named list; only Claude's environment does.
        let environment = process::environment(pid);
        let name =
            process::variable(&environment, TASK_LIST).filter(|list| !list.is_empty()).unwrap_or(&session.id);
        if self.name != name {
            *self = Board::new(name, Some(session));
        }
    }

    fn empty_json() -> Value {
        json!({ "list": null, "total": 0, "completed": 0, "tasks": [] })
    }
}

impl Monitor for Board {
    type Part = TaskPart;

    fn refresh(&mut self) -> Result<()> {
        self.read();
        Ok(())
    }

    fn watched(&self) -> Vec<PathBuf> {
        vec![self.dir.clone()]
    }

    fn page(&self, shown: &Shown<TaskPart>, width: usize) -> Page {
        let dir = &self.dir;
        match &self.tasks()[..] {
            [] if self.unreadable > 0 => view::page(self, shown, width),
            [] if tasks::was_used(dir) => Page::waiting(
                "No open tasks",
                "Claude Code removes a list once all of it is completed.",
                width,
            ),
            [] => Page::waiting(
                "No tasks yet",
                &format!("{HOW_TO_ENABLE}\nLooking in {}", short_path(dir)),
                width,
            ),
            _ => view::page(self, shown, width),
        }
    }

    fn json(&self, shown: &Shown<TaskPart>) -> Value {
        let tasks = self.tasks();
        let row = |task: &&Task| {
            let mut row = json!(task);
            row["acceptance_criteria"] = json!(task.criteria());
            row["work_log"] = json!(task.work_log());
            row
        };
        let listed = tasks.iter().filter(|task| shown.has(TaskPart::Completed) || !task.is_completed());
        json!({
            "list": self.name,
            "total": tasks.len(),
            "completed": tasks.iter().filter(|task| task.is_completed()).count(),
            "tasks": listed.map(row).collect::<Value>(),
        })
    }
}
