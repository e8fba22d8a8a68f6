//! Transcripts, `activity` and the monitors, on real samples and on files that the tests write.

mod activity;
mod config;
mod fixture;
mod following;
mod git;
mod monitors;
mod reading;
mod screen;
