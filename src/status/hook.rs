//! `claude-status hook` and `claude-status event`. Whatever happens they exit 0 within a second, with nothing on
//! standard output: that would reach the model, and a failure the conversation.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::agent::{Hook, Kind, OtherHook};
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

/// `source` names a known agent and its hook. It is empty for the event that any agent can send.
pub fn run_event(source: &[String]) -> Result<u8> {
    let read = || {
        let known =
            |name: &String| Kind::named(name).with_context(|| format!("there is no adapter for {name}"));
        let event = source.get(1).map_or("", String::as_str);
        OtherHook::read(source.first().map(known).transpose()?, event, io::stdin().lock())
    };
    // Whoever writes a hook has to learn what is wrong with it.
    let complain = |error: &anyhow::Error| drop(writeln!(io::stderr(), "claude-status: {error:#}"));
    take(|| Ok(read().inspect_err(complain)?.map(Hook::Other)));
    Ok(0)
}

/// False if there was none.
pub fn take_payload() -> bool {
    take(|| Hook::read(io::stdin().lock(), system::clock()))
}

fn take(read: impl FnOnce() -> Result<Option<Hook>>) -> bool {
    signals::exit_quietly_after(TIME_LIMIT);
    std::panic::set_hook(Box::new(|_| std::process::exit(0)));
    let pane = Pane::current_id();
    let subject = pane.map_or("a hook".into(), |pane| format!("a hook in pane {pane}"));
    let server = if Registry::can_reach_tmux() { Server::surrounding() } else { None };
    let registry = server.map(|(server, pid)| Registry::new(&server.with_timeout(TMUX_TIMEOUT), pid));
    if let Some(folder) = registry.as_ref().and_then(Registry::folder) {
        badge::note_failures(folder, subject.clone());
    }
    let Some(hook) = read().transpose() else { return false };
    let (registry, pane) = match registry {
        Some(registry) => (Some(registry), pane),
        None => (hook.as_ref().ok().and_then(Registry::for_terminal_of), None),
    };
    if let Some(registry) = registry
        && let Err(error) = hook.and_then(|hook| registry.take_hook(pane, hook))
    {
        registry.note_error(&error.context(subject));
    }
    true
}
