//! The names of the options that several parts of the plugin use.

/// The path of `claude-status`, quoted for a shell and escaped to be read with `#{E:}`.
pub const PROGRAM: &str = "@claude_program";
/// The same for `claude-sessions`. It is empty if that is not installed.
pub const SESSIONS_PROGRAM: &str = "@claude_sessions_program";
/// The panes that `next` has visited.
pub const TRAIL: &str = "@claude_trail";
pub const CLEAR_ON_VISIT: &str = "@claude_badge_clear_on_visit";

/// The fragments that users may put into formats of their own.
pub const BADGE_FORMAT: &str = "@claude_badge_fmt";
pub const PANE_BADGE_FORMAT: &str = "@claude_pane_badge_fmt";
pub const SESSION_BADGE_FORMAT: &str = "@claude_session_badge_fmt";
pub const SUMMARY_FORMAT: &str = "@claude_summary_fmt";
