//! `ralph cancel`: stops the loop of a project from another terminal.

use std::io::{self, Write};

use anyhow::{Result, bail};

use crate::sessions::core::ralph::{LoopRecord, LoopStatus, WorkTree};
use crate::sessions::core::terminate::{self, GRACE};
use crate::sessions::ui::ralph::report;
use crate::text::{one_line, short_path};

pub fn run(tree: &WorkTree) -> Result<u8> {
    let record = tree.load_record()?.unwrap_or_default();
    end_orphan(&record);
    let Some(process) = record.process.filter(|process| process.is_alive()) else {
        let folder = short_path(&tree.root);
        if tree.load()?.state.status == LoopStatus::Running {
            bail!("the loop in {folder} cannot be reached from here; press Ctrl-C in its terminal");
        }
        bail!("no loop is running in {folder}");
    };
    // The loop first gives its own Claude time to end.
    terminate::within(process, GRACE * 3)?;
    writeln!(io::stdout(), "{}", one_line(&report::headline(&tree.load()?.state)))?;
    Ok(0)
}

/// A loop that was killed may have left its Claude at work.
pub fn end_orphan(record: &LoopRecord) {
    if let Some(orphan) = record.claude
        && !record.process.is_some_and(|process| process.is_alive())
    {
        let _ = terminate::within(orphan, GRACE);
    }
}
