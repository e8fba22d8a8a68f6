//! What each coding agent emits and stores. Nothing outside this folder names an agent's files, variables or flags.
//!
//! The badge follows a session through [`Adapter`]. To find the sessions that run no hook, it also uses
//! `claude::discovery` and `codex::clients`. docs/architecture.md says how to add an agent.

mod adapter;
pub mod claude;
pub mod codex;
mod copilot;
mod custom;
mod feed;
mod gemini;
mod kind;
mod log_file;
mod opencode;
mod other;
mod progress;
mod sighting;
mod signal;
mod source;
mod timestamp;
mod wiring;

pub use adapter::{Adapter, Hook, display_name_of};
pub use feed::{Conversation, Feed, Meaning};
pub use kind::{Kind, is_run_by_agent};
pub use other::{Other, OtherHook};
pub use sighting::{BackgroundSession, Mode, Sighting, Viewer};
pub use signal::Signal;
pub use source::Source;
pub use wiring::Wiring;
