//! `attach`: going to a session.

use std::env;

use anyhow::{Context, Result};

use crate::badge::Pane;
use crate::sessions::core::project::composed;
use crate::sessions::core::session::{Kind, Session};
use crate::sessions::core::{accounts, live, resolve, show, start};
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
    if let Some(pane) = name.as_deref().and_then(pane_of_ours) {
        return show::show_pane(&pane, detach_others);
    }
    let session = name.as_deref().map_or_else(most_urgent, resolve::live_or_closed)?;
    match (&session.pane, session.process) {
        (Some(pane), _) => show::show_pane(pane, detach_others),
        (None, Some(_)) => show::show(&session),
        (None, None) => {
            accounts::switch_to_owner(&session.transcript, env::args_os().skip(1))?;
            start::open(&session.cwd, Some(&session.id))
        }
    }
}

fn most_urgent() -> Result<Session> {
    let here = composed(&env::current_dir().unwrap_or_default());
    let can_be_shown =
        |session: &Session| session.pane.is_some() || matches!(session.kind, Kind::Background { .. });
    let sessions = live::brief_list().into_iter().filter(can_be_shown);
    let best = sessions.min_by_key(|session| (composed(&session.cwd) != here, session.urgency()));
    best.context("no session is running in tmux; `claude-sessions` starts one")
}

/// A pane that we opened is worth seeing even with no session in it: it may hold `claude rc`, or an error.
fn pane_of_ours(id: &str) -> Option<Pane> {
    id.parse::<PaneId>().ok()?;
    let pane = resolve::pane(id).ok()?;
    pane.server.pane(pane.id).ok()?.mark(Mark::Folder)?;
    Some(pane)
}
