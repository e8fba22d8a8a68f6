//! Claude gets the environment of whoever asked for it, as if they had typed `claude`.

use std::env;

use crate::agent::claude::variables::{IN_TOOL, SET_FOR_TOOLS};
use crate::sessions::core::variables::{HOST, OPTIONS, POPUP, PROVIDER, ROLE};
use crate::system::spawn::Environment;

/// These describe a terminal, so a new pane keeps its own.
const OF_THE_PANE: [&str; 5] = ["TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE"];
/// These describe the calling shell or session.
const OF_THE_CALLER: [&str; 11] =
    ["_", "COLUMNS", "LINES", "OLDPWD", "PWD", "SHLVL", HOST, OPTIONS, POPUP, PROVIDER, ROLE];

/// The variables of this process that a new session should have too.
pub fn inheritable() -> Environment {
    let of_claude = if env::var_os(IN_TOOL).is_some() { &SET_FOR_TOOLS[..] } else { &[] };
    let withheld = [&OF_THE_PANE[..], &OF_THE_CALLER, of_claude].concat();
    env::vars_os().filter(|(name, _)| !withheld.iter().any(|it| name == it)).collect()
}

/// The variables with which tmux describes this process's pane.
pub fn of_this_pane() -> Environment {
    env::vars_os().filter(|(name, _)| OF_THE_PANE.iter().any(|it| name == it)).collect()
}
