//! Transcripts, `activity` and the monitors, on real samples and on files that the tests write.

mod activity;
mod config;
mod costs;
mod fixture;
mod following;
mod git;
mod kept;
mod long_lines;
mod monitors;
mod reading;
mod screen;
mod watching;
