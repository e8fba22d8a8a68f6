//! `claude-sessions`: starting, listing, showing, ending and restoring sessions. Most of these tests run the real
//! Claude Code, and those to which it would add nothing run a stand-in.

mod archive;
mod extras;
mod keys;
mod launch;
mod list;
mod new;
mod provider;
mod restore;
mod servers;
mod stored;
mod tracker;
mod world;
