//! What the git monitor can show or hide.

use serde::Deserialize;

use crate::sessions::ui::parts::{Preset, ViewPart};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GitPart {
    Files,
    Diff,
    Commits,
    Stashes,
    Ids,
}

impl ViewPart for GitPart {
    fn key_and_preset(self) -> (char, Preset) {
        match self {
            GitPart::Files => ('f', Preset::Minimal),
            GitPart::Diff => ('d', Preset::Normal),
            GitPart::Commits => ('c', Preset::Normal),
            GitPart::Stashes => ('s', Preset::Verbose),
            GitPart::Ids => ('i', Preset::Debug),
        }
    }
}
