use serde::Serialize;

use super::Record;
use crate::state::{Badge, Ending, Millis};
use crate::text;

/// What is known beyond the badge.
#[derive(Default, Serialize)]
pub struct Detail<'a> {
    /// The tool or MCP server whose dialog is open.
    pub tool: Option<&'a str>,
    pub error: Option<&'a str>,
    pub tasks: usize,
    /// Unix seconds.
    pub next_wakeup: Option<u64>,
}

impl Record {
    pub fn detail(&self) -> Detail<'_> {
        let background = self.session.background();
        let is_asking = matches!(self.badge, Some(Badge::Question | Badge::Plan));
        Detail {
            tool: self
                .session
                .dialog(self.since)
                .filter(|_| is_asking)
                .and_then(|dialog| dialog.tool.as_deref()),
            error: match self.session.ending() {
                Some(Ending::Failed(error)) => Some(error),
                _ => None,
            },
            tasks: background.tasks.running(),
            next_wakeup: background.next_wakeup().map(|at| at / 1000),
        }
    }
}

impl Detail<'_> {
    pub fn describe(&self, now: Millis) -> String {
        let tasks = (self.tasks > 0)
            .then(|| format!("{} task{}", self.tasks, if self.tasks == 1 { "" } else { "s" }));
        let wakeup =
            self.next_wakeup.map(|at| format!("wakes in {}", text::age(at.saturating_sub(now / 1000))));
        // The badge says as much as these two.
        let parts = [
            self.tool.filter(|tool| *tool != "ExitPlanMode"),
            self.error.filter(|error| *error != "unknown"),
            tasks.as_deref(),
            wakeup.as_deref(),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}
