//! What Claude Code emits and stores.

mod adapter;
#[cfg(feature = "sessions")]
pub mod calls;
mod config_dir;
mod crons;
pub mod discovery;
#[cfg(feature = "sessions")]
pub mod flags;
pub mod history;
pub mod hook;
#[cfg(feature = "sessions")]
pub mod keys;
mod open_calls;
pub mod plugin;
pub mod plugin_files;
#[cfg(feature = "sessions")]
pub mod print;
#[cfg(feature = "sessions")]
pub mod print_stream;
pub mod program;
#[cfg(feature = "sessions")]
pub mod prompt;
#[cfg(feature = "sessions")]
pub mod provider;
mod redact;
#[cfg(feature = "sessions")]
pub mod screen;
#[cfg(feature = "sessions")]
pub mod settings;
mod shared_status;
pub mod status_file;
#[cfg(feature = "sessions")]
pub mod status_line;
mod transcript_events;
#[cfg(feature = "sessions")]
pub mod variables;
pub mod wanted;

pub use adapter::Adapter;
pub use config_dir::{config_dir, use_config_dir};
