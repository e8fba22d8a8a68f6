//! `run`: a badge for any command.

use std::ffi::{OsString, c_int, c_void};
use std::io::ErrorKind;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::sync::atomic::{AtomicI32, Ordering};

use anyhow::Result;
use nix::libc;
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, raise, sigaction, signal};

use crate::badge::Job;
use crate::state::Badge;

const PASSED_ON: [Signal; 6] =
    [Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTERM, Signal::SIGUSR1, Signal::SIGUSR2];

static CHILD: AtomicI32 = AtomicI32::new(0);

pub fn run(program: &OsString, arguments: &[OsString]) -> Result<u8> {
    let job = Job::start();
    let ended = Command::new(program).args(arguments).spawn().and_then(|mut child| {
        CHILD.store(child.id() as i32, Ordering::SeqCst);
        let handler = SigAction::new(SigHandler::SigAction(pass_on), SaFlags::SA_RESTART, SigSet::empty());
        for passed_on in PASSED_ON {
            // SAFETY: the handler only calls `kill`, which is async-signal-safe.
            unsafe { sigaction(passed_on, &handler) }?;
        }
        child.wait()
    });
    CHILD.store(0, Ordering::SeqCst);
    job.finish(Some(if ended.as_ref().is_ok_and(|status| status.success()) {
        Badge::Done
    } else {
        Badge::Error
    }));
    match ended {
        Ok(status) => Ok(status.signal().map_or_else(|| status.code().unwrap_or(1) as u8, die_of)),
        Err(error) => {
            eprintln!("claude-status: cannot run {}: {error}", program.display());
            // As a shell would.
            Ok(if error.kind() == ErrorKind::NotFound { 127 } else { 126 })
        }
    }
}

extern "C" fn pass_on(number: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    let child = CHILD.load(Ordering::SeqCst);
    // SAFETY: the kernel passes a valid `info`.
    unsafe {
        // The terminal sends Ctrl-C to the command as well, and twice can mean something else to it.
        let is_from_keyboard = matches!(number, libc::SIGINT | libc::SIGQUIT) && (*info).si_pid() == 0;
        if child > 0 && !is_from_keyboard {
            libc::kill(child, number);
        }
    }
}

/// A shell stops its loop on Ctrl-C only if the command itself dies of the signal.
fn die_of(number: i32) -> u8 {
    if let Ok(fatal) = Signal::try_from(number) {
        // SAFETY: the default action is no handler of ours.
        let _ = unsafe { signal(fatal, SigHandler::SigDfl) };
        let _ = raise(fatal);
    }
    128 + number as u8
}
