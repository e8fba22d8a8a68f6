//! `layout`: shells and monitors around a pane.

use std::io;

use anyhow::{Context, Result};

use crate::badge::Pane;
use crate::sessions::core::layout::{arrange, definition};
use crate::sessions::core::resolve;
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
                    Some(target) => resolve::pane(&target)?,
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
