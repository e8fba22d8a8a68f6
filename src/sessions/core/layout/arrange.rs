//! Opens the panes of a layout that its window lacks.

use std::collections::HashMap;
use std::env;
use std::fs::File;

use anyhow::{Context, Result};

use super::definition::{Layout, MAIN, Part};
use crate::badge::{self, Pane};
use crate::tmux::PaneId;
use crate::tmux::workspace::split::{self, Split};
use crate::tmux::workspace::{Mark, PaneInfo};

/// A new pane gets the tmux server's environment, in which these may differ from the caller's.
const PASSED_ON: [&str; 4] = ["PATH", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_TASK_LIST_ID", "XDG_CONFIG_HOME"];

pub struct Placed {
    pub name: String,
    pub id: PaneId,
    pub is_new: bool,
}

/// If one pane cannot open, none stays.
pub fn arrange(pane: &Pane, layout: &Layout) -> Result<Vec<Placed>> {
    let server = &pane.server;
    let _one_at_a_time = lock(pane);
    let members = server.window_panes(pane.id)?;
    let main = main_pane(&members, pane.id).with_context(|| format!("tmux has no pane {}", pane.id))?;
    let before = split::geometry(server, main.id)?;
    let environment: Vec<_> =
        PASSED_ON.iter().filter_map(|&name| Some((name, env::var(name).ok()?))).collect();

    let mut ids: HashMap<&str, PaneId> =
        members.iter().filter_map(|member| Some((member.mark(Mark::LayoutName)?, member.id))).collect();
    ids.insert(MAIN, main.id);
    let mut opened = Vec::new();
    for part in &layout.panes.0 {
        if ids.contains_key(&*part.name) {
            continue;
        }
        let open = command(part).and_then(|command| {
            let (of, side, percent, folder) =
                (ids[&*part.of], part.side, part.size.0, &*main.folder.to_string_lossy());
            split::open(
                server,
                &Split { of, side, percent, folder, environment: &environment, command: &command },
            )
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

/// Keeps two runs from both finding a pane missing. A layout is still worth having without it.
fn lock(pane: &Pane) -> Option<File> {
    File::open(badge::folder(&pane.server).ok()?).ok().filter(|folder| folder.lock().is_ok())
}

/// From one of a layout's own panes, that is the pane that the layout was built around.
fn main_pane(members: &[PaneInfo], caller: PaneId) -> Option<&PaneInfo> {
    let find = |id| members.iter().find(|member| member.id == id);
    let caller = find(caller)?;
    caller.layout_main().and_then(find).or(Some(caller))
}

/// A shell follows the command, so that its last words can be read, and Ctrl-C does not close the pane.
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
    let script = format!(r#"trap : INT; "$SHELL" -c "$1" {then}"#);
    Ok(vec!["/bin/sh".into(), "-c".into(), script, "sh".into(), run])
}
