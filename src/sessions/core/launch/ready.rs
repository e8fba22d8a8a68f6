//! Waiting until a new Claude takes a prompt.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use crate::agent::claude::discovery;
use crate::badge::{Pane, Record};
use crate::sessions::core::live;
use crate::sessions::core::session::Session;
use crate::state::Millis;
use crate::system::Sleeper;
use crate::tmux::workspace::{Mark, split, windows};

/// What the host prints under the error of a Claude that failed.
pub const FAILURE_PROMPT: &str = "Claude Code has ended. Press Enter to close.";
/// No file changes when Claude fails to start, so its pane is looked at this often.
const POLL_INTERVAL: Millis = 150;
/// A session usually has a record within moments. One that the watcher does not find is looked for after this long.
const RECORD_TIMEOUT: Duration = Duration::from_secs(3);

pub enum Start {
    Ready(Box<Session>),
    /// A dialog waits for the user. This is the screen.
    Asks(String),
    TimedOut(String),
}

/// An error if Claude has ended, with what it said. A pane that we opened for it is then closed.
pub fn wait(pane: &Pane, timeout: Duration) -> Result<Start> {
    let started = Instant::now();
    let mut sleeper = Sleeper::new(&[]);
    loop {
        // Ending a watch takes the kernel longer than all else that a spare needs, so one that is ready gets none.
        if !is_ready(pane) {
            for file in pane.record_files() {
                sleeper.watch(&file);
            }
        }
        if is_ready(pane)
            && let Some(session) = live::in_pane(pane)
        {
            return Ok(Start::Ready(session.into()));
        }
        let screen = screen_unless_failed(pane)?;
        let record = pane.record();
        let is_overdue = started.elapsed() > RECORD_TIMEOUT;
        if (is_overdue || record.as_ref().is_some_and(Record::is_asking))
            && discovery::shows_first_dialog(&screen)
        {
            return Ok(Start::Asks(screen));
        }
        let is_starting =
            record.is_some_and(|record| record.owner.adapter().is_some() && record.conversation.id.is_none());
        if is_overdue
            && !is_starting
            && let Some(session) = live::in_pane(pane)
        {
            return Ok(Start::Ready(session.into()));
        }
        if started.elapsed() > timeout {
            return Ok(Start::TimedOut(screen));
        }
        sleeper.sleep(None, Some(POLL_INTERVAL));
    }
}

/// Claude Code writes its first status when it is past its first dialogs and takes a prompt.
pub fn is_ready(pane: &Pane) -> bool {
    pane.record().is_some_and(|record| record.session.activity().is_some() && !record.owner.has_ended())
}

pub fn screen_unless_failed(pane: &Pane) -> Result<String> {
    let Some(found) = pane.server.pane(pane.id).ok().filter(|found| !found.is_dead) else {
        bail!("Claude Code ended before it was ready");
    };
    let screen = pane.server.text_of(pane.id).unwrap_or_default();
    if found.has_failed() {
        if found.mark(Mark::Folder).is_some() {
            split::close_views(&pane.server, pane.id);
            windows::close(&pane.server, pane.id);
        }
        bail!("Claude Code did not start:\n{}", error_on(&screen));
    }
    Ok(screen)
}

/// What Claude printed as it failed.
pub fn error_on(screen: &str) -> &str {
    screen.trim_end_matches(FAILURE_PROMPT).trim_end()
}
