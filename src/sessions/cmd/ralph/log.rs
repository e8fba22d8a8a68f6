//! What a running loop prints.

use std::io::{self, Write};
use std::path::Path;

use super::signals;
use crate::agent::claude::history::ConversationEvent;
use crate::sessions::ui::{events, lines, output};
use crate::text::{fit, one_line};

const PIPED_WIDTH: usize = 200;

/// With no one left to read the log, the loop stops as it does for a closed terminal.
pub fn line(text: &str) {
    if writeln!(io::stdout(), "{}", one_line(text).trim_end()).is_err() {
        signals::cancel();
    }
}

pub fn clipped(text: &str) {
    line(&fit(text, width()));
}

pub fn indented(text: &str) {
    lines::wrapped(text.trim(), width().saturating_sub(2)).for_each(|row| line(&format!("  {row}")));
}

pub fn facts(indent: &str, facts: Vec<String>) {
    for row in lines::facts(facts, width().saturating_sub(indent.len())) {
        line(&format!("{indent}{row}"));
    }
}

pub fn event(event: &ConversationEvent, project: &Path) {
    if event.tool.is_some() {
        line(&format!("  › {}", events::one_row(event, project, width().saturating_sub(4))));
    } else {
        indented(&event.text);
    }
}

fn width() -> usize {
    output::columns(&io::stdout()).unwrap_or(PIPED_WIDTH)
}
