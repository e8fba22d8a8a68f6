//! `attach`: going to a session.

use std::env;

use anyhow::{Context, Result};

use crate::badge::Pane;
use crate::sessions::core::show::{show, show_pane};
use crate::sessions::core::{live, resolve};
use crate::tmux::PaneId;
use crate::tmux::workspace::Mark;

#[derive(clap::Args)]
pub struct Arguments {
    /// A name, id prefix or pane [default: the session that most needs you, in this folder if it has any]
    name: Option<String>,
    /// Detach the other clients of its tmux session
    #[arg(short, long)]
    detach_others: bool,
}

pub fn run(Arguments { name, detach_others }: Arguments) -> Result<u8> {
    // Until its first dialogs are answered, a Claude is only a pane.
    if let Some(pane) = name.as_deref().and_then(pane_of_ours) {
        return show_pane(&pane, detach_others);
    }
    let live = match name {
        Some(name) => resolve::live(&name)?,
        None => {
            let here = env::current_dir().unwrap_or_default();
            let shown = live::list().into_iter().filter(|live| live.pane.is_some());
            let best = shown.min_by_key(|live| (live.cwd != here, live.urgency()));
            best.context("no session is running in tmux; `claude-sessions` starts one")?
        }
    };
    match &live.pane {
        Some(pane) => show_pane(pane, detach_others),
        None => show(&live),
    }
}

fn pane_of_ours(id: &str) -> Option<Pane> {
    id.parse::<PaneId>().ok()?;
    let pane = resolve::pane(id).ok()?;
    pane.server.pane(pane.id).ok()?.mark(Mark::Folder)?;
    Some(pane)
}
