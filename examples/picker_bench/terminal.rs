//! The picker on a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{AsFd, FromRawFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::ptr;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use nix::errno::Errno;
use nix::libc;
use nix::poll::{PollFd, PollFlags, poll};
use sysinfo::{Pid, ProcessesToUpdate, System};

/// A frame ends by showing the cursor.
const FRAME_END: &str = "\x1b[?25h";

pub struct Picker {
    process: Child,
    terminal: File,
}

impl Picker {
    pub fn start(mut command: Command) -> Result<Self> {
        let (mut near, mut far) = (0, 0);
        let mut size = libc::winsize { ws_row: 50, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 };
        // SAFETY: openpty fills both descriptors when it succeeds, and the child makes only system calls.
        let (terminal, far) = unsafe {
            Errno::result(libc::openpty(
                &mut near,
                &mut far,
                ptr::null_mut(),
                ptr::null_mut(),
                &raw mut size,
            ))?;
            command.pre_exec(|| Ok(nix::unistd::setsid().map(drop)?));
            (File::from_raw_fd(near), File::from_raw_fd(far))
        };
        let process = command.stdin(far.try_clone()?).stdout(far).spawn()?;
        Ok(Self { process, terminal })
    }

    /// Nothing if it stays silent for that many milliseconds.
    fn read(&mut self, timeout: u16) -> Result<String> {
        let mut buffer = [0; 1 << 14];
        let is_ready = poll(&mut [PollFd::new(self.terminal.as_fd(), PollFlags::POLLIN)], timeout)? > 0;
        let count = if is_ready { self.terminal.read(&mut buffer)? } else { 0 };
        Ok(String::from_utf8_lossy(&buffer[..count]).into())
    }

    pub fn wait_for_frame_with(&mut self, text: &str) -> Result<()> {
        let mut seen = String::new();
        while !seen.split_once(text).is_some_and(|(_, rest)| rest.contains(FRAME_END)) {
            let more = self.read(30_000)?;
            ensure!(!more.is_empty(), "the picker never drew {text:?}");
            seen += &more;
        }
        Ok(())
    }

    pub fn wait_for_silence(&mut self, millis: u16) -> Result<()> {
        while !self.read(millis)?.is_empty() {}
        Ok(())
    }

    pub fn time_key(&mut self, key: &str, drawn: &str) -> Result<Duration> {
        let start = Instant::now();
        self.terminal.write_all(key.as_bytes())?;
        self.wait_for_frame_with(drawn)?;
        Ok(start.elapsed())
    }

    /// Milliseconds of CPU so far, and megabytes in memory.
    pub fn usage(&self) -> Result<(u64, u64)> {
        let (mut system, pid) = (System::new(), Pid::from_u32(self.process.id()));
        system.refresh_processes(ProcessesToUpdate::Some(&[pid]), false);
        let process = system.process(pid).context("the picker has gone")?;
        Ok((process.accumulated_cpu_time(), process.memory() / 1_000_000))
    }
}

impl Drop for Picker {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
