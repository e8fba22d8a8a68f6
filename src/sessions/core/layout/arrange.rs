//! Opens the panes of a layout that its window lacks.

use std::collections::HashMap;
use std::env;
use std::fs::File;

use anyhow::{Context, Result};

use super::definition::{Layout, MAIN, Part};
use crate::agent::claude::variables;
use crate::badge::{self, Pane};
use crate::tmux::PaneId;
use crate::tmux::workspace::split::{self, Split};
use crate::tmux::workspace::{Mark, PaneInfo};

/// A new pane gets the tmux server's environment, in which these may differ from the caller's.
const PASSED_ON: [&str; 4] = ["PATH", variables::CONFIG_DIR, variables::TASK_LIST, "XDG_CONFIG_HOME"];
/// The script that runs a pane's command starts with this, and is replaced by the user's shell when the command ends.
pub(super) const SCRIPT_START: &str = "trap : INT;";

pub struct Placed {
    pub name: String,
    pub id: PaneId,
    pub is_new: bool,
}

/// If one pane cannot open, none stays.
pub fn arrange(pane: &Pane, layout: &Layout) -> Result<Vec<Placed>> {
    let server = &pane.server;
    let _one_at_a_time = lock(pane);
    let panes = server.window_panes(pane.id)?;
    let main = main_pane(&panes, pane.id).with_context(|| format!("tmux has no pane {}", pane.id))?;
    let before = split::geometry(server, main.id)?;
    let environment: Vec<_> =
        PASSED_ON.iter().filter_map(|&name| Some((name, env::var(name).ok()?))).collect();

    let mut ids: HashMap<&str, PaneId> =
        panes.iter().filter_map(|pane| Some((pane.mark(Mark::LayoutName)?, pane.id))).collect();
    ids.insert(MAIN, main.id);
    let mut opened = Vec::new();
    for part in &layout.panes.0 {
        if ids.contains_key(&*part.name) {
            continue;
        }
        let open = command(part).and_then(|command| {
            let split = Split {
                of: ids[&*part.of],
                side: part.side,
                percent: part.size.0,
                folder: &main.folder.to_string_lossy(),
                environment: &environment,
                command: &command,
            };
            split::open(server, &split)
        });
        let id = open
            .inspect_err(|_| drop(split::undo(server, &opened, main.id, &before)))
            .with_context(|| format!("cannot open the pane {:?}", part.name))?;
        // A pane whose command has already succeeded and closed it needs no name.
        split::name(server, id, &part.name, main.id, part.is_view())
            .or_else(|error| part.close.then_some(()).ok_or(error))?;
        opened.push(id);
        ids.insert(&part.name, id);
    }
    let placed = |part: &Part| {
        let id = ids[&*part.name];
        Placed { name: part.name.clone(), id, is_new: opened.contains(&id) }
    };
    Ok(layout.panes.0.iter().map(placed).collect())
}

/// Keeps two runs from both opening the same pane. If there is no lock to be had, the layout opens anyway.
fn lock(pane: &Pane) -> Option<File> {
    let folder = File::open(badge::folder(&pane.server).ok()?).ok()?;
    folder.lock().ok()?;
    Some(folder)
}

/// From one of a layout's own panes, that is the pane that the layout was built around.
fn main_pane(panes: &[PaneInfo], caller: PaneId) -> Option<&PaneInfo> {
    let find = |id| panes.iter().find(|pane| pane.id == id);
    let caller = find(caller)?;
    caller.layout_main().and_then(find).or(Some(caller))
}

/// A shell follows the command, so that its output can be read, and Ctrl-C does not close the pane.
/// A view gets none, since it is closed along with Claude.
fn command(part: &Part) -> Result<Vec<String>> {
    let Some(run) = &part.run else { return Ok(Vec::new()) };
    let run = match run.strip_prefix("claude-sessions ") {
        // This very program, which need not be on PATH.
        Some(rest) => format!("{} {rest}", shlex::try_quote(&env::current_exe()?.to_string_lossy())?),
        None => run.clone(),
    };
    let then = match (part.is_view(), part.close) {
        (true, _) => "|| { echo Press Enter to close.; read -r _; }",
        (false, true) => r#"|| exec "$SHELL""#,
        (false, false) => r#"; exec "$SHELL""#,
    };
    let script = format!(r#"{SCRIPT_START} "$SHELL" -c "$1" {then}"#);
    Ok(vec!["/bin/sh".into(), "-c".into(), script, "sh".into(), run])
}
