//! Waiting until a new Claude takes a prompt.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use crate::badge::Pane;
use crate::sessions::core::live;
use crate::sessions::core::session::Session;
use crate::state::Millis;
use crate::system::Sleeper;
use crate::tmux::workspace::{Mark, split, windows};

/// What the host prints under the error of a Claude that failed.
pub const FAILURE_PROMPT: &str = "Claude Code has ended. Press Enter to close.";
/// Only the screen shows a dialog at the start, and nothing tells of a change to it.
const SCREEN_POLL_INTERVAL: Millis = 150;
/// Claude's first hook and its first status come together, but it may have only one: with `--bare` it runs no hooks.
const WAIT_FOR_BOTH: Duration = Duration::from_secs(3);

pub enum Start {
    Ready(Box<Session>),
    /// A dialog waits for the user. This is the screen.
    Asks(String),
    TimedOut(String),
}

/// An error if Claude has ended, with what it said. A pane that we opened for it is then closed.
pub fn wait(pane: &Pane, timeout: Duration) -> Result<Start> {
    let begun = Instant::now();
    let mut sleeper = Sleeper::new(&[]);
    let mut registered: Option<Instant> = None;
    let has_both = || pane.record().is_some_and(|record| record.session.activity().is_some());
    loop {
        // Ending a watch takes the kernel longer than all else that a spare needs.
        if !has_both() {
            for file in pane.record_files() {
                sleeper.watch(&file);
            }
        }
        // Asked first: once the record has seen a status, the session has its name too.
        let is_ready = has_both();
        if let Some(live) = live::in_pane(pane)
            && (is_ready || registered.get_or_insert_with(Instant::now).elapsed() > WAIT_FOR_BOTH)
        {
            return Ok(Start::Ready(live.into()));
        }
        let screen = screen_unless_failed(pane)?;
        if is_dialog(&screen) {
            return Ok(Start::Asks(screen));
        } else if begun.elapsed() > timeout {
            return Ok(Start::TimedOut(screen));
        }
        sleeper.sleep(None, Some(SCREEN_POLL_INTERVAL));
    }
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
        bail!("Claude Code did not start:\n{}", last_words(&screen));
    }
    Ok(screen)
}

pub fn last_words(screen: &str) -> &str {
    screen.trim_end_matches(FAILURE_PROMPT).trim_end()
}

/// By the last line alone: a resumed conversation can have any words on screen.
pub fn is_dialog(screen: &str) -> bool {
    screen.lines().last().is_some_and(|line| line.to_lowercase().contains("enter to confirm"))
}
