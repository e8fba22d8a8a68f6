//! Finding the panes that layouts have opened around a pane, in order to close them.

use anyhow::Result;

use super::arrange::SCRIPT_START;
use super::definition::Layout;
use crate::badge::Pane;
use crate::sessions::core::shell::{self, Foreground};
use crate::system::process;
use crate::tmux::workspace::{Mark, PaneInfo};

/// A pane of a layout, and whether closing it would end something that the user started there.
pub struct LayoutPane {
    pub info: PaneInfo,
    pub is_busy: bool,
}

/// The panes of one layout, or of any, around the same pane as `pane`. The caller's own comes last.
pub fn panes_around(pane: &Pane, layout: Option<&Layout>) -> Result<Vec<LayoutPane>> {
    let mut panes = pane.server.window_panes(pane.id)?;
    let main = panes.iter().find(|it| it.id == pane.id).and_then(PaneInfo::layout_main).unwrap_or(pane.id);
    let is_in_layout =
        |name: &str| layout.is_none_or(|layout| layout.panes.0.iter().any(|part| part.name == name));
    panes.retain(|it| it.layout_main() == Some(main) && it.mark(Mark::LayoutName).is_some_and(is_in_layout));

    let parent = std::os::unix::process::parent_id();
    panes.sort_by_key(|it| it.pid == parent);
    let foreground = Foreground::read();
    let with_stopped_job: Vec<u32> = process::all_pids()
        .into_iter()
        .filter_map(process::info)
        .filter(|process| process.is_suspended)
        .filter_map(|process| process.parent)
        .collect();
    let is_idle_shell = |pid| {
        shell::is_shell(pid) && (pid == parent || foreground.is_idle(pid)) && !with_stopped_job.contains(&pid)
    };
    let runs_layouts_command =
        |pid| process::arguments(pid).iter().any(|word| word.starts_with(SCRIPT_START));
    let classify = |info: PaneInfo| {
        let is_busy = !info.is_dead && !runs_layouts_command(info.pid) && !is_idle_shell(info.pid);
        LayoutPane { info, is_busy }
    };
    Ok(panes.into_iter().map(classify).collect())
}
