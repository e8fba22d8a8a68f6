//! The only code that talks to tmux, and the only place that escapes for it.

mod bindings;
mod client;
pub mod format;
#[cfg(feature = "sessions")]
pub mod input;
mod message;
mod options;
mod overlay;
mod pane_id;
pub mod plugin;
mod query;
mod script;
mod server;
mod socket;
pub mod states;
pub mod titles;
mod variable;
#[cfg(feature = "sessions")]
pub mod workspace;

pub use client::{Client, MenuItem};
pub use pane_id::PaneId;
pub use script::Script;
pub use server::{Server, is_timeout, or_empty};
pub use variable::TmuxVariable;
