//! What the commands share for showing things: the full screen, pages, tables and formats.

pub mod ask;
mod emoji;
pub mod events;
pub mod excerpt;
pub mod format;
pub mod lines;
pub mod output;
pub mod page;
pub mod pager;
pub mod parts;
pub mod paths;
pub mod ralph;
mod screen;
pub mod session_table;
pub mod table;
mod terminal;
pub mod theme;

pub use screen::{FullScreen, ScreenEvent, Sender, is_interactive};
