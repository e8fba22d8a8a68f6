//! `--check`: the command that has to pass before a loop counts as complete.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use super::signals::{self, POLL_INTERVAL};
use crate::ansi;
use crate::system::signals::end_with_parent;

/// How much of the end of its output the next round is given.
const KEPT_BYTES: u64 = 8 << 10;
const TERMINATE_TIMEOUT: Duration = Duration::from_secs(3);

pub struct FailedCheck {
    pub command: String,
    pub status: ExitStatus,
    /// The end of what it printed.
    pub output: String,
}

/// `None` if it passes. Cancelling the loop ends it.
pub fn run(command: &str) -> Result<Option<FailedCheck>> {
    let output = tempfile::tempfile()?;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]).stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?);
    // In a group of its own, so that all that it starts can be ended with it.
    let mut child = end_with_parent(&mut shell).process_group(0).spawn().context("cannot run the check")?;
    let status = wait(&mut child)?;
    if status.success() {
        return Ok(None);
    }
    Ok(Some(FailedCheck { command: command.into(), status, output: tail(output)? }))
}

fn wait(child: &mut Child) -> io::Result<ExitStatus> {
    let group = Pid::from_raw(child.id() as i32);
    let mut terminated_at: Option<Instant> = None;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        match terminated_at {
            Some(moment) if moment.elapsed() > TERMINATE_TIMEOUT => _ = killpg(group, Signal::SIGKILL),
            None if signals::is_cancelled() => {
                let _ = killpg(group, Signal::SIGTERM);
                terminated_at = Some(Instant::now());
            }
            _ => {}
        }
        sleep(POLL_INTERVAL / 4);
    }
}

fn tail(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(KEPT_BYTES)))?;
    file.take(KEPT_BYTES).read_to_end(&mut bytes)?;
    Ok(ansi::plain(&String::from_utf8_lossy(&bytes)).trim().into())
}
