//! The badge of an agent that cannot reach the tmux which shows it, and the titles and paths that carry it.
//!
//! The scenarios in tests/scenarios play the real Claude Code through ssh and a sandbox.

mod agent;
#[cfg(target_os = "linux")]
mod nested;
#[cfg(target_os = "linux")]
mod real;
mod reporting;
mod surroundings;
mod titles;
