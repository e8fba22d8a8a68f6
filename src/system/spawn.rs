//! Starting child processes in the ways that `std` has no safe call for.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{env, io};

use nix::libc;
use nix::sys::signal::{SigHandler, Signal, signal};

pub type Environment = BTreeMap<OsString, OsString>;

/// The child leaves this terminal, and so outlives it.
pub fn detach(command: &mut Command) -> &mut Command {
    // SAFETY: `setsid` is async-signal-safe.
    unsafe { command.pre_exec(|| Ok(nix::unistd::setsid().map(drop)?)) }
}

/// The child becomes the terminal's foreground job, as under a shell. Call [`take_terminal`] once it has ended.
pub fn as_foreground_job(command: &mut Command) -> &mut Command {
    // SAFETY: `take_terminal` makes only async-signal-safe calls.
    unsafe { command.process_group(0).pre_exec(take_terminal) }
}

/// Makes this process the terminal's foreground job.
pub fn take_terminal() -> io::Result<()> {
    // SAFETY: no handler is installed, and neither call takes a pointer.
    unsafe {
        signal(Signal::SIGTTOU, SigHandler::SigIgn)?;
        libc::tcsetpgrp(libc::STDIN_FILENO, libc::getpgrp());
        signal(Signal::SIGTTOU, SigHandler::SigDfl)?;
    }
    Ok(())
}

/// Gives this process exactly these variables. Call it before any thread is started.
pub fn replace_environment(environment: &Environment) {
    // SAFETY: there is no other thread that could read the environment meanwhile.
    unsafe {
        env::vars_os().for_each(|(name, _)| env::remove_var(name));
        environment.iter().for_each(|(name, value)| env::set_var(name, value));
    }
}
