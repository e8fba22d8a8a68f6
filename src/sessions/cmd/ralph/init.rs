//! `ralph init`: writes a checklist to fill in.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::sessions::core::ralph::{Checklist, ChecklistItem};
use crate::text::one_line;

pub const DEFAULT_FILE: &str = "RALPH.md";
const TEMPLATE: &str = include_str!("template.md");

pub fn run(file: &Path) -> Result<u8> {
    let name = one_line(&file.to_string_lossy());
    let written = File::create_new(file).and_then(|mut new| new.write_all(TEMPLATE.as_bytes()));
    if written.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::AlreadyExists) {
        bail!("{name} exists already; edit it, or name another file");
    }
    written.with_context(|| format!("cannot write {name}"))?;
    let argument = shlex::try_quote(&name)?;
    writeln!(io::stdout(), "Wrote {name}. Fill it in, then run: claude-sessions ralph start {argument}")?;
    Ok(0)
}

/// The first open task that is still one of the template's examples.
pub fn placeholder_in(checklist: &Checklist) -> Option<&ChecklistItem> {
    let examples = Checklist::parse(TEMPLATE).items;
    checklist.items.iter().find(|item| !item.done && examples.iter().any(|example| example.text == item.text))
}
