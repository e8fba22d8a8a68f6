//! What each coding agent emits and stores. Nothing outside this folder names an agent's files, variables or flags.
//!
//! The badge knows an agent only through [`Adapter`]. docs/architecture.md says how to add one.

mod adapter;
pub mod claude;
mod feed;
mod sighting;

pub use adapter::{Adapter, Hook};
pub use feed::{Conversation, Feed, Meaning};
pub use sighting::{BackgroundJob, Mode, Sighting, Viewer};
