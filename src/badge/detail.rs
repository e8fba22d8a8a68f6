//! What is known about a session beyond its badge.

use serde::Serialize;

use super::record::Record;
use crate::state::{Badge, Dialog, Ending, Millis};
use crate::{system, text};

#[derive(Default, Serialize)]
pub struct Detail<'a> {
    /// The tool or MCP server whose dialog is open.
    pub tool: Option<&'a str>,
    pub error: Option<&'a str>,
    pub tasks: usize,
    /// Unix seconds.
    pub next_wakeup: Option<u64>,
    #[serde(skip)]
    is_plan: bool,
}

impl Record {
    pub fn detail(&self) -> Detail<'_> {
        let background = self.session.background();
        Detail {
            tool: self.dialog().and_then(|dialog| dialog.tool.as_deref()),
            error: match self.session.ending() {
                Some(Ending::Failed(error)) => Some(error),
                _ => None,
            },
            tasks: background.tasks.running(),
            next_wakeup: background.next_wakeup().map(|at| (system::clock().wall_time(at) + 500) / 1000),
            is_plan: self.badge() == Some(Badge::Plan),
        }
    }

    /// The open dialog, if it is known what it is about.
    pub fn dialog(&self) -> Option<&Dialog> {
        self.session.dialog(system::moment())
    }

    /// What the user is wanted for: the command, the question, the error or the answer's first line.
    pub fn wanted(&self) -> Option<String> {
        let state = self.verdict.state_for_user()?;
        self.owner.adapter()?.wanted(&self.conversation, state, self.dialog())
    }
}

impl Detail<'_> {
    pub fn describe(&self, now: Millis) -> String {
        let tasks = match self.tasks {
            0 => None,
            1 => Some("1 task".to_owned()),
            count => Some(format!("{count} tasks")),
        };
        let wakeup =
            self.next_wakeup.map(|at| format!("wakes in {}", text::age(at.saturating_sub(now / 1000))));
        // The badge says as much as a plan's tool, or an error of no known kind.
        let tool = if self.is_plan { None } else { self.tool };
        let error = self.error.filter(|error| *error != "unknown");
        [tool, error, tasks.as_deref(), wakeup.as_deref()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(", ")
    }
}
