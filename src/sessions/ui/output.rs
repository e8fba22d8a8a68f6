//! Printing, as opposed to drawing.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use ratatui::crossterm::terminal;
use serde::Serialize;

/// `None` if the stream is no terminal.
pub fn columns(stream: &impl IsTerminal) -> Option<usize> {
    let (columns, _) = stream.is_terminal().then(terminal::size)?.ok()?;
    (columns > 0).then_some(columns.into())
}

/// On one line.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", escape_controls(&serde_json::to_string(value)?))?)
}

/// JSON allows the 8-bit control characters unescaped, and some terminals obey them.
fn escape_controls(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for letter in json.chars() {
        match letter {
            '\u{7f}'..='\u{9f}' => escaped += &format!("\\u{:04x}", u32::from(letter)),
            _ => escaped.push(letter),
        }
    }
    escaped
}
