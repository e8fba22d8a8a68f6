//! The picker, by keys and screen in a real tmux, and `search`.

mod archive;
mod browse;
mod fixture;
mod projects;
mod search;
mod sessions;
mod text;
mod triage;
