//! The reducer and the placement rules alone, on recordings of the real Claude Code and on damaged copies of them.

mod attention;
mod cases;
mod placement;
mod properties;
mod recorded;
mod redaction;
mod story;
mod trace;
