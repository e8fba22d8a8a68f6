//! The small parent of each Claude that we start. It gives Claude its caller's environment, which tmux would not,
//! and it alone learns whether Claude was quit, was ended from outside, or failed.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, Result};
use nix::errno::Errno;
use nix::libc;
use nix::sys::signal::{SigHandler, Signal, killpg, signal};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use serde::{Deserialize, Serialize};

use super::environment::{self, OF_THE_PANE};
use crate::pane::{self, Pane};
use crate::sessions::restore;
use crate::system;
use crate::tmux::Server;
use crate::tmux::workspace::windows::Mark;
use crate::tmux::workspace::{clients, isolated};

/// How a process ends on SIGHUP, SIGKILL and SIGTERM.
const ENDED_FROM_OUTSIDE: [u8; 3] = [129, 137, 143];
/// The host's last line under the words of a Claude that failed.
pub const FAILURE_PROMPT: &str = "Claude Code has ended. Press Enter to close.";

/// What to run. It travels in a private file: arguments can be long, and variables secret.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct Ticket {
    pub folder: String,
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub variables: BTreeMap<String, String>,
    /// `None` when a shell runs the host: it has the right environment, and keeps the pane open.
    pub inherited: Option<Vec<(std::ffi::OsString, std::ffi::OsString)>>,
    /// Whether hooks may badge the pane.
    pub has_badge: bool,
    /// How long to wait first.
    pub delay: Duration,
}

pub fn claude_program() -> Result<PathBuf> {
    let found = system::which("claude").context("claude is not on PATH; install Claude Code")?;
    Ok(std::path::absolute(found)?)
}

impl Ticket {
    pub fn new(folder: &str, arguments: Vec<String>) -> Result<Self> {
        Ok(Self {
            folder: folder.into(),
            program: claude_program()?,
            arguments,
            variables: BTreeMap::new(),
            inherited: Some(environment::to_hand_on().into_iter().collect()),
            has_badge: true,
            delay: Duration::ZERO,
        })
    }

    /// Gives `run` the command that takes this ticket.
    pub fn issue<T>(&self, server: &Server, run: impl FnOnce(&[String]) -> Result<T>) -> Result<T> {
        let mut file = tempfile::Builder::new().prefix("ticket").tempfile_in(pane::folder(server)?)?;
        file.write_all(&serde_json::to_vec(self)?)?;
        let words = [&env::current_exe()?, Path::new("host"), file.path()];
        let outcome = run(&words.map(|word| word.to_string_lossy().into_owned()))?;
        file.keep()?;
        Ok(outcome)
    }

    fn redeem(path: &Path) -> Result<Self> {
        let bytes =
            fs::read(path).context("this session was started once already; try `claude-sessions restore`")?;
        let ticket: Self = serde_json::from_slice(&bytes)?;
        fs::remove_file(path)?;
        if let Some(inherited) = &ticket.inherited {
            // SAFETY: the process has one thread.
            unsafe {
                let stale = env::vars_os().filter(|(name, _)| !OF_THE_PANE.iter().any(|kept| name == kept));
                stale.for_each(|(name, _)| env::remove_var(name));
                inherited.iter().for_each(|(name, value)| env::set_var(name, value));
            }
        }
        Ok(ticket)
    }

    /// As a shell runs a job, so that tmux names the pane after Claude and Ctrl-C reaches Claude alone.
    fn run_in_foreground(&self) -> Result<(u32, u8)> {
        let mut command = Command::new(&self.program);
        command.arg0("claude").args(&self.arguments).envs(&self.variables);
        command.current_dir(&self.folder).env("PWD", &self.folder).process_group(0);
        if !self.has_badge {
            command.env_remove("TMUX_PANE");
        }
        // SAFETY: `take_terminal` makes only async-signal-safe calls.
        unsafe { command.pre_exec(take_terminal) };
        let pid = command.spawn().with_context(|| format!("cannot run {}", self.program.display()))?.id();
        let child = Pid::from_raw(pid as i32);
        loop {
            match waitpid(child, Some(WaitPidFlag::WUNTRACED)) {
                Ok(WaitStatus::Exited(_, code)) => return Ok((pid, code as u8)),
                Ok(WaitStatus::Signaled(_, signal, _)) => return Ok((pid, 128 + signal as u8)),
                // After Ctrl-Z there is no shell in which to type `fg`.
                Ok(WaitStatus::Stopped(_, Signal::SIGTSTP | Signal::SIGSTOP)) => {
                    killpg(child, Signal::SIGCONT)?
                }
                Ok(_) | Err(Errno::EINTR) => {}
                Err(error) => return Err(error.into()),
            }
        }
    }
}

pub fn run(ticket: &Path) -> Result<u8> {
    let ticket = Ticket::redeem(ticket)?;
    let pane = Pane::current().context("this is not a tmux pane")?;
    if ticket.has_badge {
        let _ = restore::tracker::ensure(&pane.server, pane.server_pid);
    }
    thread::sleep(ticket.delay);
    let outcome = ticket.run_in_foreground();
    take_terminal()?;
    let code = outcome.as_ref().map_or(1, |(_, code)| *code);
    match outcome {
        Ok((_, code)) if ENDED_FROM_OUTSIDE.contains(&code) => return Ok(code),
        Ok((pid, _)) => drop(restore::forget(pid)),
        Err(error) => eprintln!("{error:#}"),
    }
    if code == 0 && isolated::build(&pane.server)?.is_some() {
        clients::detach_viewers(&pane.server, pane.id)?;
    } else if code != 0 && ticket.inherited.is_some() {
        eprintln!("\n{FAILURE_PROMPT}");
        Mark::Failed.set(&pane.server, pane.id, &code.to_string())?;
        io::stdin().read_line(&mut String::new())?;
    }
    Ok(code)
}

fn take_terminal() -> io::Result<()> {
    // SAFETY: no handler is installed, and neither call takes a pointer.
    unsafe {
        signal(Signal::SIGTTOU, SigHandler::SigIgn)?;
        libc::tcsetpgrp(libc::STDIN_FILENO, libc::getpgrp());
        signal(Signal::SIGTTOU, SigHandler::SigDfl)?;
    }
    Ok(())
}
