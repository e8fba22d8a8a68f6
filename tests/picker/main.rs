//! The picker, by keys and screen in a real tmux, and `search`.

mod archive;
mod browse;
mod fixture;
mod search;
mod sessions;
mod text;
