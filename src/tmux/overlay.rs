//! Two parts that we add to the status line's own format, to draw the summary and messages under any theme.

use anyhow::Result;

use super::format::{expanded, matches, var, when};
use super::options::Scope;
use super::server::Server;

/// The options that hold the formats which the overlay draws. Either may be unset.
pub const SUMMARY: &str = "@claude_overlay_summary";
pub const MESSAGE: &str = "@claude_overlay_message";

/// A format that is not empty if this session has a status line without the overlay.
pub fn is_missing() -> String {
    let all_lines = lines().map(|line| var(&line)).concat();
    when(&matches(&format!("*{MESSAGE}*"), &all_lines), "", &when(&all_lines, "1", ""))
}

/// Adds the overlay to the global status line, and to that of each session which has its own.
pub fn install(server: &Server) -> Result<()> {
    add(server, Scope::Global)?;
    let mut sessions = server.matching("list-windows", "#{session_id}", &is_missing())?;
    sessions.dedup();
    sessions.iter().try_for_each(|session| add(server, Scope::Session(session)))
}

pub fn remove(server: &Server) -> Result<()> {
    let mut sessions = server.matching("list-windows", "#{session_id}", "1")?;
    sessions.dedup();
    for scope in sessions.iter().map(|session| Scope::Session(session)).chain([Scope::Global]) {
        for line in lines() {
            server.edit_option(scope, &line, &without_overlay)?;
        }
    }
    Ok(())
}

fn add(server: &Server, scope: Scope) -> Result<()> {
    let mut formats = Vec::new();
    for line in lines() {
        let format = server.run(&scope.command("show", &["-qv", &line]))?;
        if format.contains(MESSAGE) {
            return Ok(());
        } else if !format.is_empty() {
            formats.push((line, format));
        }
    }
    // Of several lines, the one with the tabs is sure to be on the screen.
    if let Some((line, _)) = formats.iter().find(|(_, format)| format.contains("#{W:")).or(formats.first()) {
        server.edit_option(scope, line, &with_overlay)?;
    }
    Ok(())
}

/// The message comes first, because tmux cuts a line that is too long from the middle and the end.
fn with_overlay(format: &str) -> String {
    expanded(MESSAGE) + &without_overlay(format) + &expanded(SUMMARY)
}

fn without_overlay(format: &str) -> String {
    format.replace(&expanded(MESSAGE), "").replace(&expanded(SUMMARY), "")
}

/// The options for the five lines that a status line can have.
fn lines() -> [String; 5] {
    std::array::from_fn(|index| format!("status-format[{index}]"))
}
