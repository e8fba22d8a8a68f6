//! Remembering which sessions are open, so that `restore` can bring them back.

pub mod entry;
pub mod list;
pub mod tracker;
