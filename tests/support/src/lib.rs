//! What the tests share: a scratch home, private tmux servers, terminals that show what is drawn,
//! and the real Claude Code against a scripted API.
//!
//! Everything here panics on failure, saying what it last saw. `docs/testing.md` has examples.

mod api;
mod claude;
mod client;
mod far;
mod home;
pub mod other_api;
mod pane;
mod server;
pub mod tools;
mod wait;

pub use api::{Reply, Request};
pub use claude::Claude;
pub use client::{Client, Terminal};
pub use far::{Far, Link};
pub use home::{Home, stdout_of};
pub use pane::Pane;
pub use server::Server;
pub use tools::{Tmux, claude_sessions, claude_status, on_every_tmux, repo};
pub use wait::{PATIENCE, stays, wait_for, wait_for_eq, wait_for_some, wait_within};
