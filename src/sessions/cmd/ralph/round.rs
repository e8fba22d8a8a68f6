//! The Claude process of one round.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek};
use std::os::unix::fs::FileExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;

use anyhow::{Context, Result};

use super::signals::POLL_INTERVAL;
use crate::sessions::core::terminate::{self, GRACE};
use crate::system::process::Process;
use crate::system::signals::end_with_parent;

const BUFFERED_LINES: usize = 64;

/// Dropping it ends Claude.
pub struct RoundProcess {
    child: Child,
    pub process: Option<Process>,
    lines: Receiver<String>,
    stderr: File,
}

impl RoundProcess {
    pub fn start(mut command: Command, prompt: &str) -> Result<RoundProcess> {
        // Files, unlike pipes, never fill up.
        let stdin = tempfile::tempfile()?;
        let stderr = tempfile::tempfile()?;
        stdin.write_all_at(prompt.as_bytes(), 0)?;
        command.stdin(stdin).stdout(Stdio::piped()).stderr(stderr.try_clone()?);
        // If the loop is killed, Claude must not go on spending.
        let mut child = end_with_parent(&mut command).spawn().context("cannot run claude")?;
        let stdout = BufReader::new(child.stdout.take().expect("it is piped"));
        let (sender, lines) = mpsc::sync_channel(BUFFERED_LINES);
        thread::spawn(move || {
            let mut lines = stdout.split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        });
        Ok(RoundProcess { process: Process::find(child.id()), child, lines, stderr })
    }

    /// The lines that it prints within [`POLL_INTERVAL`]. `None` once it has ended and all are read.
    pub fn read(&mut self) -> Option<Vec<String>> {
        // The end of the pipe is no sign, because a program that it started may keep that open.
        let had_ended = self.has_ended();
        match self.lines.recv_timeout(POLL_INTERVAL) {
            Ok(line) => Some([line].into_iter().chain(self.lines.try_iter().take(BUFFERED_LINES)).collect()),
            Err(_) if had_ended => None,
            Err(RecvTimeoutError::Timeout) => Some(Vec::new()),
            Err(RecvTimeoutError::Disconnected) => {
                thread::sleep(POLL_INTERVAL / 20);
                Some(Vec::new())
            }
        }
    }

    pub fn stop(&self) {
        if let Some(process) = self.process {
            let _ = terminate::within(process, GRACE);
        }
    }

    /// Why it ended with no result.
    pub fn failure(&mut self) -> Result<String> {
        let status = self.child.wait()?;
        self.stderr.rewind()?;
        let printed = io::read_to_string(&self.stderr).unwrap_or_default();
        let last = printed.lines().rfind(|line| !line.trim().is_empty());
        Ok(last.map_or_else(|| format!("claude gave no result ({status})"), String::from))
    }

    fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }
}

impl Drop for RoundProcess {
    fn drop(&mut self) {
        if !self.has_ended() {
            self.stop();
            let _ = self.child.wait();
        }
    }
}
