//! `claude-status hook`. Whatever happens it prints nothing and exits 0 within a second:
//! its output would reach the model, and its failure the conversation.

use std::io;
use std::time::Duration;

use anyhow::Result;

use crate::agent::Hook;
use crate::badge::{self, Pane, Registry};
use crate::system::{self, signals};
use crate::tmux::Server;

/// One timer covers all that can block: the input, the record's lock, tmux.
const TIME_LIMIT: Duration = Duration::from_millis(800);
/// Short enough to leave time for waking the watcher, which then makes good what tmux has missed.
const TMUX_TIMEOUT: Duration = Duration::from_millis(300);

pub fn run() -> Result<u8> {
    take_payload();
    Ok(0)
}

/// False if there was none.
pub fn take_payload() -> bool {
    signals::exit_quietly_after(TIME_LIMIT);
    std::panic::set_hook(Box::new(|_| std::process::exit(0)));
    let pane = Pane::current_id();
    let subject = pane.map_or("a hook".into(), |pane| format!("a hook in pane {pane}"));
    let server = Server::surrounding();
    let registry = server.map(|(server, pid)| Registry::new(&server.with_timeout(TMUX_TIMEOUT), pid));
    if let Some(folder) = registry.as_ref().and_then(Registry::folder) {
        badge::note_failures(folder, subject.clone());
    }
    let Some(hook) = Hook::read(io::stdin().lock(), system::clock()).transpose() else { return false };
    if let Some(registry) = registry
        && let Err(error) = hook.and_then(|hook| registry.take_hook(pane, hook))
    {
        registry.note_error(&error.context(subject));
    }
    true
}
