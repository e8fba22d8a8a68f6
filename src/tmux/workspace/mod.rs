//! Sessions, windows and clients: where `claude-sessions` puts Claude, and how it takes the user there.

pub mod clients;
pub mod isolated;
mod panes;
pub mod popup;
mod screen;
pub mod split;
pub mod windows;

pub use panes::{Mark, PaneInfo, Place};
