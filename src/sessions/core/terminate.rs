//! Ending a process. A later one with the same id is safe.

use anyhow::{Context, Result, ensure};
use nix::errno::Errno;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::state::Millis;
use crate::system::process::Process;
use crate::system::{self, Sleeper};

/// How long Claude gets to end its commands, run its last hooks and save the conversation.
pub const GRACE: Millis = 5_000;

pub fn ask(process: Process) -> Result<()> {
    signal(process, Signal::SIGTERM)?;
    // After Ctrl-Z it would not notice.
    signal(process, Signal::SIGCONT)
}

/// Returns once it has gone, and kills it at the deadline.
pub fn insist(process: Process, deadline: Millis) -> Result<()> {
    if !has_ended_by(process, deadline) {
        signal(process, Signal::SIGKILL)?;
        ensure!(has_ended_by(process, system::now() + GRACE), "process {} does not end", process.pid);
    }
    Ok(())
}

pub fn within(process: Process, grace: Millis) -> Result<()> {
    ask(process).and_then(|()| insist(process, system::now() + grace))
}

fn signal(process: Process, signal: Signal) -> Result<()> {
    let sent = if process.is_alive() { kill(Pid::from_raw(process.pid as i32), signal) } else { Ok(()) };
    sent.or_else(|error| if error == Errno::ESRCH { Ok(()) } else { Err(error) })
        .with_context(|| format!("cannot end process {}", process.pid))
}

fn has_ended_by(process: Process, deadline: Millis) -> bool {
    let mut sleeper = Sleeper::new(&[process.pid]);
    while process.is_alive() && system::now() < deadline {
        sleeper.sleep(None, Some(deadline.saturating_sub(system::now())));
    }
    !process.is_alive()
}
