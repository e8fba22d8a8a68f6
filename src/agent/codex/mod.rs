//! Codex CLI.
//!
//! A plain `codex` is only a client. A shared daemon runs the turns and hooks of every session, and nothing says
//! which pane shows which. So the pane's own title says when it works and asks. When the title comes to rest, the
//! threads that fit it say how the turn has ended. A Codex that runs its own turns names its thread in a hook.

mod adapter;
mod client;
mod home;
pub mod plugin;
mod search;
mod thread;
pub mod title;

pub use adapter::Codex;
pub use client::clients;
