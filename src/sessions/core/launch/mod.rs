//! Starting Claude Code in a tmux window.

pub mod environment;
mod lasting;
mod options;
pub mod ready;
mod request;
mod server;
mod settings;
mod spec;

pub use options::{COMPACT_PERCENT, COMPACT_WINDOW, Options};
pub use request::Launch;
pub use server::PreparedServer;
pub use spec::LaunchSpec;
