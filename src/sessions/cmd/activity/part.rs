//! What `activity` can show or hide.

use serde::Deserialize;

use crate::sessions::ui::parts::{Preset, ViewPart};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ActivityPart {
    Days,
    Models,
    Projects,
    Sessions,
    HeatMap,
    Hours,
    Tokens,
    Ids,
}

impl ViewPart for ActivityPart {
    fn key_and_preset(self) -> (char, Preset) {
        match self {
            ActivityPart::Days => ('d', Preset::Minimal),
            ActivityPart::Models => ('m', Preset::Normal),
            ActivityPart::Projects => ('p', Preset::Normal),
            ActivityPart::Sessions => ('s', Preset::Normal),
            ActivityPart::HeatMap => ('c', Preset::Normal),
            ActivityPart::Hours => ('h', Preset::Normal),
            ActivityPart::Tokens => ('t', Preset::Normal),
            ActivityPart::Ids => ('i', Preset::Debug),
        }
    }
}
