//! Starting Claude Code in a tmux window.

pub mod environment;
mod options;
pub mod private_files;
pub mod ready;
mod request;
mod server;
mod spec;

pub use options::Options;
pub use request::{Launch, ProviderChoice};
pub use server::PreparedServer;
pub use spec::{LaunchSpec, SpecFile};
