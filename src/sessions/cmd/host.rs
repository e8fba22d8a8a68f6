//! The small parent of each Claude that we start. It gives Claude its caller's environment, which tmux would not,
//! and it alone learns whether Claude was quit, was ended from outside, or failed.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::{io, thread};

use anyhow::{Context, Result};
use nix::errno::Errno;
use nix::libc;
use nix::sys::signal::{SigHandler, Signal, killpg, signal};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;

use crate::badge::Pane;
use crate::sessions::core::launch::LaunchSpec;
use crate::sessions::core::launch::ready::FAILURE_PROMPT;
use crate::sessions::core::restore;
use crate::tmux::workspace::{Mark, clients, isolated, split};

/// How a process ends on SIGHUP, SIGKILL and SIGTERM.
const ENDED_FROM_OUTSIDE: [u8; 3] = [129, 137, 143];

pub fn run(spec: &Path) -> Result<u8> {
    let spec = LaunchSpec::load(spec)?;
    let pane = Pane::current().context("this is not a tmux pane")?;
    if spec.has_badge {
        let _ = restore::tracker::ensure(&pane.server, pane.server_pid);
    }
    thread::sleep(spec.delay);
    let outcome = run_in_foreground(&spec);
    take_terminal()?;
    if spec.inherited.is_some() {
        // This pane is about to close, and its monitors would keep the window open.
        split::close_views(&pane.server, pane.id);
    }
    let code = outcome.as_ref().map_or(1, |(_, code)| *code);
    match outcome {
        Ok((_, code)) if ENDED_FROM_OUTSIDE.contains(&code) => return Ok(code),
        Ok((pid, _)) => drop(restore::list::forget(pid)),
        Err(error) => eprintln!("{error:#}"),
    }
    if code == 0 && isolated::build(&pane.server)?.is_some() {
        clients::detach_viewers(&pane.server, pane.id)?;
    } else if code != 0 && spec.inherited.is_some() {
        eprintln!("\n{FAILURE_PROMPT}");
        Mark::Failed.set(&pane.server, pane.id, &code.to_string())?;
        io::stdin().read_line(&mut String::new())?;
    }
    Ok(code)
}

/// As a shell runs a job, so that tmux names the pane after Claude and Ctrl-C reaches Claude alone.
fn run_in_foreground(spec: &LaunchSpec) -> Result<(u32, u8)> {
    let mut command = Command::new(&spec.program);
    command.arg0("claude").args(&spec.arguments).envs(&spec.variables);
    command.current_dir(&spec.folder).env("PWD", &spec.folder).process_group(0);
    if !spec.has_badge {
        command.env_remove("TMUX_PANE");
    }
    // SAFETY: `take_terminal` makes only async-signal-safe calls.
    unsafe { command.pre_exec(take_terminal) };
    let pid = command.spawn().with_context(|| format!("cannot run {}", spec.program.display()))?.id();
    let child = Pid::from_raw(pid as i32);
    loop {
        match waitpid(child, Some(WaitPidFlag::WUNTRACED)) {
            Ok(WaitStatus::Exited(_, code)) => return Ok((pid, code as u8)),
            Ok(WaitStatus::Signaled(_, signal, _)) => return Ok((pid, 128 + signal as u8)),
            // After Ctrl-Z there is no shell in which to type `fg`.
            Ok(WaitStatus::Stopped(_, Signal::SIGTSTP | Signal::SIGSTOP)) => killpg(child, Signal::SIGCONT)?,
            Ok(_) | Err(Errno::EINTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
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
