//! The threads that read files and ask tmux, so that no key waits for either.
//!
//! Each sleeps until it is given a job, and ends when its sender is dropped.

mod lists;
mod previewer;
mod searcher;

pub use lists::{count_messages, list_sessions, read_transcripts};
pub use previewer::Previewer;
pub use searcher::Searcher;
