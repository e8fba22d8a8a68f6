//! The result of one check.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::text::{one_line, short_path};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub enum Finding {
    Ok(String),
    /// Badges work, but something else does not.
    Warning {
        what: String,
        fix: String,
    },
    Failure {
        what: String,
        fix: String,
    },
}

pub fn ok(what: impl Into<String>) -> Finding {
    Finding::Ok(what.into())
}

pub fn warning(what: impl Into<String>, fix: impl Into<String>) -> Finding {
    Finding::Warning { what: what.into(), fix: fix.into() }
}

pub fn failure(what: impl Into<String>, fix: impl Into<String>) -> Finding {
    Finding::Failure { what: what.into(), fix: fix.into() }
}

impl Finding {
    pub fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let (label, what, fix) = match self {
            Self::Ok(what) => ("ok", what, None),
            Self::Warning { what, fix } => ("warn", what, Some(fix)),
            Self::Failure { what, fix } => ("FAIL", what, Some(fix)),
        };
        writeln!(out, "  {label:<4}  {}", one_line(what))?;
        fix.map_or(Ok(()), |fix| writeln!(out, "        fix: {}", one_line(fix)))
    }
}

/// Checks that a program starts and has our version, since different versions do not read each other's records.
/// Returns its name for a message. The error is its name followed by what is wrong.
pub fn check_version(program: &Path) -> Result<String, String> {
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
