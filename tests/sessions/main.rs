//! `claude-sessions` with the real Claude Code: starting, listing, showing, ending and restoring sessions.

mod extras;
mod keys;
mod list;
mod new;
mod restore;
mod world;
