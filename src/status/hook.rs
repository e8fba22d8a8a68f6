//! `claude-status hook`. Whatever happens it prints nothing and exits 0 within a second:
//! its output would reach the model, and its failure the conversation.

use std::io;
use std::time::Duration;

use anyhow::Result;

use crate::agent::claude::hook::{Meaning, Payload};
use crate::badge::{Pane, Sender};

const TIME_LIMIT: Duration = Duration::from_millis(800);
/// Short enough to leave the watcher a note that tmux did not take a change.
const TMUX_PATIENCE: Duration = Duration::from_millis(300);

pub fn run() -> Result<u8> {
    take_payload();
    Ok(0)
}

/// False if there was none.
pub fn take_payload() -> bool {
    crate::system::signals::exit_quietly_after(TIME_LIMIT);
    std::panic::set_hook(Box::new(|_| std::process::exit(0)));
    let payload = Payload::read(io::stdin().lock());
    let had_input = !matches!(payload, Ok(None));
    if let Some(mut pane) = Pane::current() {
        pane.server = pane.server.with_patience(TMUX_PATIENCE);
        if let Err(error) =
            payload.and_then(|payload| payload.map_or(Ok(()), |payload| report(&pane, payload)))
        {
            pane.note_error(&error);
        }
    }
    had_input
}

fn report(pane: &Pane, payload: Payload) -> Result<()> {
    let Payload { meaning, session_id, cwd, transcript } = payload;
    match meaning {
        Meaning::Nothing => Ok(()),
        Meaning::Exit => pane.leave(Sender::of_hook()),
        Meaning::Event(event) => pane.update(Sender::of_hook(), |record, now| {
            // A subagent may work in a folder of its own.
            if !event.is_subagents() {
                record.session_id = session_id.or(record.session_id.take());
                record.cwd = cwd.or(record.cwd.take());
                record.transcript = transcript.or(record.transcript.take());
            }
            record.session.apply(event, now);
        }),
    }
}
