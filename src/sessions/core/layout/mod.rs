//! Layouts: shells and monitors around a pane.

pub mod arrange;
pub mod close;
pub mod definition;

use anyhow::Result;

use crate::badge::Pane;

/// Fails if there is no such layout, or if the config file has a mistake in one.
pub fn check(name: &str) -> Result<()> {
    definition::find(name).map(drop)
}

/// Whether the layout shows tasks, which Claude keeps only if it is started with the tools for that.
pub fn needs_task_tools(name: &str) -> bool {
    let shows_tasks =
        |part: &definition::Part| part.run.as_ref().is_some_and(|run| run.contains("monitor tasks"));
    definition::find(name).is_ok_and(|layout| layout.panes.0.iter().any(shows_tasks))
}

/// Opens the layout's missing panes around `pane`, in its folder.
pub fn apply(pane: &Pane, name: &str) -> Result<()> {
    arrange::arrange(pane, &definition::find(name)?).map(drop)
}
