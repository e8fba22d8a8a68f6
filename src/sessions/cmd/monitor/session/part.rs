//! What the session monitor can show or hide.

use serde::Deserialize;

use crate::sessions::ui::parts::{Preset, ViewPart};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SessionPart {
    Prompts,
    Thinking,
    Tools,
    Results,
    Replies,
    Notices,
    Errors,
    Threading,
    Sidechains,
    Tokens,
    Histogram,
    StopReasons,
    Turns,
    HookErrors,
    Ids,
}

impl ViewPart for SessionPart {
    fn key_and_preset(self) -> (char, Preset) {
        match self {
            SessionPart::Prompts => ('p', Preset::Minimal),
            SessionPart::Thinking => ('t', Preset::Normal),
            SessionPart::Tools => ('c', Preset::Minimal),
            SessionPart::Results => ('r', Preset::Normal),
            SessionPart::Replies => ('a', Preset::Minimal),
            SessionPart::Notices => ('n', Preset::Normal),
            SessionPart::Errors => ('e', Preset::Minimal),
            SessionPart::Threading => ('h', Preset::Debug),
            SessionPart::Sidechains => ('s', Preset::Verbose),
            SessionPart::Tokens => ('1', Preset::Normal),
            SessionPart::Histogram => ('2', Preset::Normal),
            SessionPart::StopReasons => ('3', Preset::Normal),
            SessionPart::Turns => ('4', Preset::Normal),
            SessionPart::HookErrors => ('5', Preset::Normal),
            SessionPart::Ids => ('i', Preset::Debug),
        }
    }
}
