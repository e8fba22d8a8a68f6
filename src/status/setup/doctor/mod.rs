//! `claude-status doctor`: follows a badge from Claude Code to the tab. It changes nothing.

mod claude_half;
mod tmux_half;

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Result;

use super::VERSION;
use crate::text::{one_line, short_path};
use crate::tmux::Server;

enum Finding {
    Fine(String),
    /// Badges work, but not all is as it could be.
    Doubtful {
        what: String,
        fix: String,
    },
    Broken {
        what: String,
        fix: String,
    },
}

fn fine(what: impl Into<String>) -> Finding {
    Finding::Fine(what.into())
}

fn doubtful(what: impl Into<String>, fix: impl Into<String>) -> Finding {
    Finding::Doubtful { what: what.into(), fix: fix.into() }
}

fn broken(what: impl Into<String>, fix: impl Into<String>) -> Finding {
    Finding::Broken { what: what.into(), fix: fix.into() }
}

pub fn run(server: &Server) -> Result<u8> {
    let mut out = io::stdout();
    let mut is_broken = false;
    for (title, findings) in [("Claude Code", claude_half::check()), ("tmux", tmux_half::check(server)?)] {
        writeln!(out, "{title}")?;
        for finding in &findings {
            is_broken |= matches!(finding, Finding::Broken { .. });
            let (label, what, fix) = match finding {
                Finding::Fine(what) => ("ok", what, None),
                Finding::Doubtful { what, fix } => ("warn", what, Some(fix)),
                Finding::Broken { what, fix } => ("FAIL", what, Some(fix)),
            };
            writeln!(out, "  {label:<4}  {}", one_line(what))?;
            if let Some(fix) = fix {
                writeln!(out, "        fix: {}", one_line(fix))?;
            }
        }
    }
    Ok(is_broken.into())
}

/// Programs of different versions do not read each other's records. Completes "hooks run ...".
fn of_this_version(program: &Path) -> Result<String, String> {
    let name = short_path(program);
    let output = Command::new(program).arg("--version").stdin(Stdio::null()).output();
    let said = output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned());
    match said.as_deref().map(|text| text.split_whitespace().nth(1)) {
        Ok(Some(VERSION)) => Ok(name),
        Ok(version) => {
            Err(format!("{name}, whose version is {}, not {VERSION}", version.unwrap_or("unknown")))
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(format!("{name}, which is missing")),
        Err(error) => Err(format!("{name}, which does not start: {error}")),
    }
}
