//! The events of a conversation as a person wants to read them.

use std::path::Path;

use unicode_width::UnicodeWidthStr;

use super::paths;
use crate::agent::claude::history::Event;
use crate::ansi;
use crate::text::fit;

/// The text without colour codes, and with paths written from the project's folder.
pub fn readable(text: &str, project: &Path) -> String {
    paths::relative_in(&ansi::plain(text.trim()), project)
}

/// A tool call as its tool and main input, or any other event as its text. A file keeps its name when it is cut.
pub fn one_row(event: &Event, project: &Path, width: usize) -> String {
    let Some(tool) = &event.tool else { return fit(&readable(&event.text, project), width) };
    let text = match event.file() {
        Some(file) => paths::fit(&paths::relative(file, project), width.saturating_sub(tool.width() + 1)),
        None => readable(&event.text, project),
    };
    fit(format!("{tool} {text}").trim_end(), width)
}
