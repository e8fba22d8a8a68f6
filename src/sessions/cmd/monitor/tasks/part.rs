//! What the task monitor can show or hide.

use serde::Deserialize;

use crate::sessions::ui::parts::{Preset, ViewPart};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TaskPart {
    Tree,
    Table,
    Completed,
    Descriptions,
    Criteria,
    WorkLog,
    Metadata,
}

impl ViewPart for TaskPart {
    fn key_and_preset(self) -> (char, Preset) {
        match self {
            TaskPart::Tree => ('t', Preset::Minimal),
            TaskPart::Table => ('b', Preset::Debug),
            TaskPart::Completed => ('c', Preset::Minimal),
            TaskPart::Descriptions => ('d', Preset::Verbose),
            TaskPart::Criteria => ('a', Preset::Verbose),
            TaskPart::WorkLog => ('w', Preset::Verbose),
            TaskPart::Metadata => ('m', Preset::Verbose),
        }
    }

    fn is_alternative(self) -> bool {
        self == TaskPart::Table
    }
}
