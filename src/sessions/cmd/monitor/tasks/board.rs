//! A task list as last seen. Claude Code deletes the files seconds after the last task is completed.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::agent::claude;
use crate::agent::claude::history::tasks::{self, Task};
use crate::sessions::core::accounts;
use crate::sessions::core::session::Session;

/// Files that vanish this close together were removed together.
const SAME_REMOVAL: Duration = Duration::from_secs(1);

pub struct Board {
    pub name: String,
    pub dir: PathBuf,
    /// How many task files are damaged, and have never been read.
    pub unreadable: usize,
    present: HashMap<String, Task>,
    removed: HashMap<String, (Task, Instant)>,
}

impl Board {
    /// The list of this name, in the account that the session belongs to.
    pub fn new(name: &str, session: Option<&Session>) -> Board {
        let account = session.and_then(|session| accounts::of(&session.transcript));
        let config_dir = account.map_or_else(claude::config_dir, |account| account.config_dir.clone());
        let dir = tasks::dir(&config_dir, name);
        Board { name: name.into(), dir, unreadable: 0, present: HashMap::new(), removed: HashMap::new() }
    }

    pub fn read(&mut self) {
        let mut before = std::mem::take(&mut self.present);
        self.unreadable = 0;
        for (file, task) in tasks::read(&self.dir) {
            // A file that is being written keeps its last contents.
            let last = before.remove(&file);
            match task.or(last) {
                Some(task) => _ = self.present.insert(file, task),
                None => self.unreadable += 1,
            }
        }
        let now = Instant::now();
        if !before.is_empty() {
            self.removed.retain(|_, (_, when)| now - *when < SAME_REMOVAL);
            self.removed.extend(before.into_iter().map(|(file, task)| (file, (task, now))));
        }
    }

    /// Whether the files are gone and `tasks` is how they last were.
    pub fn is_cleared(&self) -> bool {
        self.present.is_empty() && !self.removed.is_empty()
    }

    /// In order of id, with 2 before 10.
    pub fn tasks(&self) -> Vec<&Task> {
        let mut tasks: Vec<&Task> = if self.is_cleared() {
            self.removed.values().map(|(task, _)| task).collect()
        } else {
            self.present.values().collect()
        };
        tasks.retain(|task| !task.is_deleted());
        tasks.sort_by_key(|task| (task.id.len(), &task.id));
        tasks
    }
}
