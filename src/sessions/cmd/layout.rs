//! `layout`: opening and closing shells and monitors around a pane.

use std::io;

use anyhow::{Context, Result};
use clap::ArgGroup;

use crate::badge::Pane;
use crate::sessions::core::layout::arrange::{self, Placed};
use crate::sessions::core::layout::close::{self, LayoutPane};
use crate::sessions::core::layout::definition::{self, Layout};
use crate::sessions::core::resolve;
use crate::text;
use crate::tmux::workspace::{Mark, windows};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("action").multiple(true).args(["name", "close"]))]
pub struct Arguments {
    /// A built-in layout, or one from the config file
    name: Option<String>,
    /// Use this tmux pane in place of the current one
    #[arg(short = 't', long = "pane", value_name = "PANE", requires = "action")]
    target: Option<String>,
    /// Close the layout's panes, or with no name those of every layout
    #[arg(long)]
    close: bool,
    /// With --close: also close a pane in which you have started something
    #[arg(short, long, requires = "close")]
    force: bool,
}

pub fn run(Arguments { name, target, close, force }: Arguments) -> Result<u8> {
    let layout = name.as_deref().map(definition::find).transpose()?;
    let pane = || match &target {
        Some(target) => resolve::pane(target),
        None => Pane::current().context("this is not a tmux pane; name one with -t, or use `new --layout`"),
    };
    if close {
        return close_panes(&pane()?, layout.as_ref(), force);
    }
    let rows: Vec<Vec<String>> = match layout {
        None => definition::all()?.into_iter().map(|(name, layout)| vec![name, layout.about]).collect(),
        Some(layout) => {
            let row = |placed: Placed| {
                let outcome = if placed.is_new { "opened" } else { "already open" };
                vec![placed.id.to_string(), placed.name, outcome.into()]
            };
            arrange::arrange(&pane()?, &layout)?.into_iter().map(row).collect()
        }
    };
    text::table(&mut io::stdout(), &rows)?;
    Ok(0)
}

fn close_panes(around: &Pane, layout: Option<&Layout>, force: bool) -> Result<u8> {
    let panes = close::panes_around(around, layout)?;
    if panes.is_empty() {
        eprintln!("No layout pane is open here.");
        return Ok(0);
    }
    let stays = |pane: &LayoutPane| pane.is_busy && !force;
    let row = |pane: &LayoutPane| {
        let outcome = if stays(pane) { "left open, because it is busy; -f closes it" } else { "closed" };
        vec![
            pane.info.id.to_string(),
            pane.info.mark(Mark::LayoutName).unwrap_or_default().into(),
            outcome.into(),
        ]
    };
    // Printed first, since this command may run in one of those panes.
    let printed = text::table(&mut io::stdout(), &panes.iter().map(row).collect::<Vec<_>>());
    for pane in panes.iter().filter(|pane| !stays(pane)) {
        windows::close(&around.server, pane.info.id);
    }
    printed?;
    Ok(panes.iter().any(stays).into())
}
