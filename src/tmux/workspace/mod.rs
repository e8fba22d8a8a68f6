//! Sessions, windows and clients: where `claude-sessions` puts Claude, and how it takes the user there.

pub mod clients;
pub mod isolated;
mod place;
pub mod popup;
pub mod split;
pub mod windows;

pub use place::{Place, Seat};
