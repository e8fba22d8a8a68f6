//! `layout`: shells and monitors around a pane.

mod arrange;
mod definition;

use std::io;

use anyhow::{Context, Result};

use crate::badge::Pane;
use crate::sessions::core::live::servers;
use crate::text;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Open shells and monitors around this pane, or list the layouts
    Layout {
        /// A built-in layout, or one from the config file
        name: Option<String>,
        /// Build it around this tmux pane instead
        #[arg(short = 't', long = "pane", value_name = "PANE", requires = "name")]
        target: Option<String>,
    },
}

impl Command {
    pub fn run(self) -> Result<u8> {
        let Command::Layout { name, target } = self;
        let rows: Vec<Vec<String>> = match name {
            None => definition::all()?.into_iter().map(|(name, layout)| vec![name, layout.about]).collect(),
            Some(name) => {
                let layout = definition::find(&name)?;
                let pane = match target {
                    Some(target) => Pane::find(&servers::for_new_sessions(), &target)?,
                    None => Pane::current()
                        .context("this is not a tmux pane; name one with -t, or use `new --layout`")?,
                };
                let row = |placed: arrange::Placed| {
                    let outcome = if placed.is_new { "opened" } else { "already open" };
                    vec![placed.id.to_string(), placed.name, outcome.into()]
                };
                arrange::arrange(&pane, &layout)?.into_iter().map(row).collect()
            }
        };
        text::table(&mut io::stdout(), &rows)?;
        Ok(0)
    }
}

/// Fails if there is no such layout, or if the config file has a mistake in one.
pub fn check(name: &str) -> Result<()> {
    definition::find(name).map(drop)
}

/// Whether the layout shows tasks, which Claude keeps only under `CLAUDE_CODE_ENABLE_TODO_TOOLS=1`.
pub fn needs_task_tools(name: &str) -> bool {
    let shows_tasks =
        |part: &definition::Part| part.run.as_ref().is_some_and(|run| run.contains("monitor tasks"));
    definition::find(name).is_ok_and(|layout| layout.panes.0.iter().any(shows_tasks))
}

/// Opens the layout's missing panes around `pane`, in its folder.
pub fn apply(pane: &Pane, name: &str) -> Result<()> {
    arrange::arrange(pane, &definition::find(name)?).map(drop)
}
