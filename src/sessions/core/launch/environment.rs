//! Claude gets the environment of whoever asked for it, as if they had typed `claude`.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;

use crate::sessions::core::variables::{OPTIONS, POPUP, ROLE};

/// These describe a terminal or a shell, so the new pane's own are right.
pub const OF_THE_PANE: [&str; 5] = ["TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE"];
const OF_THE_CALLER: [&str; 9] = ["_", "COLUMNS", "LINES", "OLDPWD", "PWD", "SHLVL", OPTIONS, POPUP, ROLE];

/// What Claude Code sets for its tools. With these, a session that Claude starts would pass for a part of it.
const OF_A_CALLING_CLAUDE: [&str; 15] = [
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_NOTES_DIR",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_EXECPATH",
    "CLAUDE_CODE_MESSAGING_SOCKET",
    "CLAUDE_CODE_MESSAGING_TOKEN",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS",
    "CLAUDE_EFFORT",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
    "GIT_EDITOR",
];

pub type Environment = BTreeMap<OsString, OsString>;

pub fn to_hand_on() -> Environment {
    let is_from_claude = env::var_os("CLAUDECODE").is_some();
    let of_claude = if is_from_claude { &OF_A_CALLING_CLAUDE[..] } else { &[] };
    let withheld = [&OF_THE_PANE[..], &OF_THE_CALLER, of_claude].concat();
    env::vars_os().filter(|(name, _)| !withheld.iter().any(|it| name == it)).collect()
}
