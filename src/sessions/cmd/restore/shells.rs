//! Finding the shells that tmux-resurrect has left where the lost sessions were.

use std::thread;
use std::time::{Duration, Instant};

use crate::sessions::core::restore::entry::{Position, SavedSession};
use crate::sessions::core::shell::{self, Foreground};
use crate::system::process::lineage;
use crate::tmux::workspace::PaneInfo;
use crate::tmux::{PaneId, Server};

/// How long a shell that has just been started gets to read its start-up files.
const SHELL_START_TIMEOUT: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// For each session, an idle shell in its old place. Failing that, one in the same tmux session and folder, because
/// windows may have moved since they were last saved. The shell in which `restore` was typed is left alone.
pub fn assign(server: &Server, lost: &[&SavedSession]) -> Vec<Option<PaneId>> {
    let ancestors: Vec<u32> = lineage(std::process::id()).map(|ancestor| ancestor.process.pid).collect();
    let is_candidate = |pane: &PaneInfo| {
        let position = Position::of(pane);
        lost.iter().any(|saved| saved.position.has_same_session_and_folder(&position))
            && !ancestors.contains(&pane.pid)
            && shell::is_shell(pane.pid)
    };
    let shells: Vec<PaneInfo> = server.running_panes().into_iter().filter(is_candidate).collect();
    if shells.is_empty() {
        return vec![None; lost.len()];
    }
    let best = match_up(lost, shells.iter());
    let deadline = Instant::now() + SHELL_START_TIMEOUT;
    loop {
        let foreground = Foreground::read();
        let chosen = match_up(lost, shells.iter().filter(|pane| foreground.is_idle(pane.pid)));
        if chosen == best || Instant::now() > deadline {
            return chosen;
        }
        thread::sleep(POLL_INTERVAL);
    }
}

fn match_up<'a>(lost: &[&SavedSession], shells: impl Iterator<Item = &'a PaneInfo>) -> Vec<Option<PaneId>> {
    let mut free: Vec<(PaneId, Position)> = shells.map(|pane| (pane.id, Position::of(pane))).collect();
    let mut chosen = vec![None; lost.len()];
    for fits in [Position::eq, Position::has_same_window_and_folder, Position::has_same_session_and_folder] {
        for (saved, choice) in lost.iter().zip(&mut chosen).filter(|(_, choice)| choice.is_none()) {
            *choice = free.iter().find(|(_, position)| fits(&saved.position, position)).map(|(id, _)| *id);
            // A pane of a linked window is in the list more than once.
            free.retain(|(id, _)| Some(*id) != *choice);
        }
    }
    chosen
}
