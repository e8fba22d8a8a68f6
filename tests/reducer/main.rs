//! The reducer alone, on recordings of the real Claude Code and on damaged copies of them.

mod cases;
mod properties;
mod recorded;
mod trace;
