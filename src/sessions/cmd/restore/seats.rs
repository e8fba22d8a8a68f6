//! Finding the panes that tmux-resurrect has made for the sessions that were lost.

use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use crate::badge::Pane;
use crate::sessions::core::restore::list::{Entry, Seat, server_for};
use crate::sessions::core::{live, session};
use crate::system::process::lineage;
use crate::tmux::workspace::PaneInfo;

/// How long a shell that has just been started gets to read its start-up files.
const SHELL_START: Duration = Duration::from_secs(2);

/// For each entry, an idle shell in its old place. Failing that, one in the same tmux session and folder:
/// windows may have moved since they were last saved.
pub fn assign(lost: &[Entry]) -> Vec<Option<Pane>> {
    let deadline = Instant::now() + SHELL_START;
    let mut chosen: Vec<Option<Pane>> = vec![None; lost.len()];
    let mut servers = HashMap::new();
    for fits in [Seat::eq, Seat::shares_window, Seat::is_near] {
        for (index, entry) in lost.iter().enumerate() {
            if chosen[index].is_some() {
                continue;
            }
            let (server, seats) = servers.entry(&entry.host.socket).or_insert_with(|| {
                let server = server_for(entry);
                let seats = server.panes().unwrap_or_default();
                (server, seats)
            });
            let free = |row: &PaneInfo| {
                let pane = fits(&entry.seat, &Seat::of(row))
                    .then(|| Pane::find(server, &row.id.to_string()))?
                    .ok()?;
                let is_taken = chosen.iter().flatten().any(|taken| session::is_same_pane(taken, &pane));
                (!is_taken && takes_a_command(&pane, row.pid, deadline)).then_some(pane)
            };
            chosen[index] = seats.iter().find_map(free);
        }
    }
    chosen
}

/// Whether the user typed this command in that pane. Its shell takes the next one when we have ended.
pub fn is_our_own(pane: &Pane) -> bool {
    session::is_here(pane) && io::stdin().is_terminal()
}

fn takes_a_command(pane: &Pane, first_process: u32, deadline: Instant) -> bool {
    let is_shell = lineage(first_process).next().is_some_and(|process| process.is_shell());
    if !is_shell || live::in_pane(pane).is_some() {
        return false;
    }
    while !is_our_own(pane) && !is_alone_in_foreground(first_process) {
        if Instant::now() > deadline {
            return false;
        }
        thread::sleep(Duration::from_millis(50));
    }
    true
}

/// tmux names only the leader of the foreground job, which is a shell for any script too.
fn is_alone_in_foreground(shell: u32) -> bool {
    let Ok(output) = Command::new("ps").args(["-A", "-o", "pgid=", "-o", "tpgid="]).output() else {
        return false;
    };
    let shell = shell.to_string();
    let is_in_its_job = |line: &&str| line.split_whitespace().eq([&shell, &shell]);
    String::from_utf8_lossy(&output.stdout).lines().filter(is_in_its_job).count() == 1
}
