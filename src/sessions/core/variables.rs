//! The environment variables with which we mark the processes that we start.

use std::collections::HashMap;

use serde::de::DeserializeOwned;

use crate::system::process;

/// Holds the flags that we started a Claude with, as JSON.
pub const OPTIONS: &str = "CLAUDE_SESSIONS_OPTIONS";
/// Set for a command that runs in one of our popups.
pub const POPUP: &str = "CLAUDE_SESSIONS_POPUP";
/// Says why we started a Claude that is not an ordinary session: [`REMOTE`] or [`PANEL`].
pub const ROLE: &str = "CLAUDE_SESSIONS_ROLE";
/// The role of `claude rc`, and so of the sessions that it starts.
pub const REMOTE: &str = "remote";
/// The role of a Claude that shows one panel and ends. It is not listed.
pub const PANEL: &str = "panel";

/// Those of the named variables that a process was started with.
pub fn of_process(pid: u32, names: &[&'static str]) -> HashMap<&'static str, String> {
    let all = process::environment(pid);
    let pairs = all.iter().filter_map(|pair| pair.split_once('='));
    pairs.filter_map(|(name, value)| Some((*names.iter().find(|it| **it == name)?, value.into()))).collect()
}

/// The flags that we started a Claude with.
pub fn options<T: DeserializeOwned>(pid: u32) -> Option<T> {
    serde_json::from_str(of_process(pid, &[OPTIONS]).get(OPTIONS)?).ok()
}
