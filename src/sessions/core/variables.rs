//! The environment variables with which we mark the processes that we start.

/// Holds the flags that we started a Claude with, as JSON.
pub const OPTIONS: &str = "CLAUDE_SESSIONS_OPTIONS";
/// Holds the provider that we started a Claude with, as JSON. A launch command may go on to change the variables.
pub const PROVIDER: &str = "CLAUDE_SESSIONS_PROVIDER";
/// The process id of the `claude-sessions host` that started a Claude.
pub const HOST: &str = "CLAUDE_SESSIONS_HOST";
/// Set for a command that runs in one of our popups.
pub const POPUP: &str = "CLAUDE_SESSIONS_POPUP";
/// Says why we started a Claude that is not an ordinary session: [`REMOTE`] or [`PANEL`].
pub const ROLE: &str = "CLAUDE_SESSIONS_ROLE";
/// The role of `claude rc`, and so of the sessions that it starts.
pub const REMOTE: &str = "remote";
/// The role of a Claude that shows one panel and ends. It is not listed.
pub const PANEL: &str = "panel";
