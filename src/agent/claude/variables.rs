//! The environment variables that Claude Code reads or sets. Those that choose a provider are in `provider`.

pub const CONFIG_DIR: &str = "CLAUDE_CONFIG_DIR";
/// The share of the window at which it compacts. It counts only if the window is given too.
pub const COMPACT_PERCENT: &str = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE";
pub const COMPACT_WINDOW: &str = "CLAUDE_CODE_AUTO_COMPACT_WINDOW";
/// Current models keep a task list only if this is 1.
pub const TASK_TOOLS: &str = "CLAUDE_CODE_ENABLE_TODO_TOOLS";
/// Names a task list that several sessions share.
pub const TASK_LIST: &str = "CLAUDE_CODE_TASK_LIST_ID";
/// The variable and value that mark a session that `claude rc` started.
pub const REMOTE_SESSION: (&str, &str) = ("CLAUDE_CODE_ENVIRONMENT_KIND", "bridge");

/// Set in every command that Claude runs.
pub const IN_TOOL: &str = "CLAUDECODE";
/// All that it sets for those commands. With these, a session that Claude starts would pass for a part of it.
pub const SET_FOR_TOOLS: [&str; 15] = [
    "AI_AGENT",
    IN_TOOL,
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
