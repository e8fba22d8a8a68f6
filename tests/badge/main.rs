//! The real binary in real tmux servers, with a stand-in for Claude Code whose every move the test decides.

mod drawing;
mod fake;
mod finding;
mod hook_input;
mod jumping;
mod keys;
mod loading;
mod looking;
mod messages;
mod news;
mod notifying;
mod owning;
mod panes;
mod scripting;
mod themes;
mod watching;
