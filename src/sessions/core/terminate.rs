//! Ending a process. A later process that has the same id is never signalled.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use nix::errno::Errno;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::state::Millis;
use crate::system::Sleeper;
use crate::system::process::Process;

/// How long Claude gets to end its commands, run its last hooks and save the conversation.
pub const GRACE: Millis = 5_000;

/// Sends SIGTERM.
pub fn request(process: Process) -> Result<()> {
    signal(process, Signal::SIGTERM)?;
    // A process that was stopped with Ctrl-Z would not notice otherwise.
    signal(process, Signal::SIGCONT)
}

/// Returns once the process has ended, and kills it if it has not by the deadline.
pub fn wait_or_kill(process: Process, deadline: Instant) -> Result<()> {
    if !has_ended_by(process, deadline) {
        signal(process, Signal::SIGKILL)?;
        ensure!(has_ended_by(process, after(GRACE)), "process {} does not end", process.pid);
    }
    Ok(())
}

/// Sends SIGTERM, and SIGKILL after this long.
pub fn within(process: Process, grace: Millis) -> Result<()> {
    request(process)?;
    wait_or_kill(process, after(grace))
}

fn after(span: Millis) -> Instant {
    Instant::now() + Duration::from_millis(span)
}

fn signal(process: Process, signal: Signal) -> Result<()> {
    if !process.is_alive() {
        return Ok(());
    }
    match kill(Pid::from_raw(process.pid as i32), signal) {
        Ok(()) | Err(Errno::ESRCH) => Ok(()),
        Err(error) => Err(error).with_context(|| format!("cannot end process {}", process.pid)),
    }
}

fn has_ended_by(process: Process, deadline: Instant) -> bool {
    if !process.is_alive() {
        return true;
    }
    let mut sleeper = Sleeper::new(&[process.pid]);
    while process.is_alive()
        && let Some(left) = deadline.checked_duration_since(Instant::now())
    {
        sleeper.sleep(None, Some(left.as_millis() as Millis + 1));
    }
    !process.is_alive()
}
