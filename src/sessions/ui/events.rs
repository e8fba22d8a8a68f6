//! The events of a conversation as a person wants to read them.

use std::path::Path;

use unicode_width::UnicodeWidthStr;

use super::paths;
use crate::agent::claude::history::ConversationEvent;
use crate::ansi;
use crate::text::fit;

/// If the text is too wide for one row, each long path in it loses its start, so that its file name stays in view.
pub fn with_short_paths(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.into();
    }
    let shorten = |word: &str| {
        let path = word.trim_end();
        match path.rsplit_once('/') {
            Some((_, name)) if !path.contains("://") => {
                paths::fit(path, (width / 2).max(name.width() + "…/".width())) + &word[path.len()..]
            }
            _ => word.into(),
        }
    };
    text.split_inclusive(char::is_whitespace).map(shorten).collect()
}

/// The text without colour codes, and with paths written from the project's folder.
pub fn readable(text: &str, project: &Path) -> String {
    paths::relative_in(&ansi::plain(text.trim()), project)
}

/// A tool call as its tool and main input, or any other event as its text. A file keeps its name when it is cut.
pub fn one_row(event: &ConversationEvent, project: &Path, width: usize) -> String {
    let Some(tool) = &event.tool else { return fit(&readable(&event.text, project), width) };
    let text = match event.file() {
        Some(file) => paths::fit(&paths::relative(file, project), width.saturating_sub(tool.width() + 1)),
        None => with_short_paths(&readable(&event.text, project), width),
    };
    fit(format!("{tool} {text}").trim_end(), width)
}
