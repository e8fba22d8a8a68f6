//! `run`: a badge for any command.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use anyhow::Result;

use crate::badge::Job;
use crate::state::Badge;
use crate::system::signals;

pub fn run(program: &OsString, arguments: &[OsString]) -> Result<u8> {
    let job = Job::start();
    let ended = Command::new(program).args(arguments).spawn().and_then(|mut child| {
        signals::pass_on_to(Some(child.id()))?;
        let status = child.wait()?;
        signals::pass_on_to(None)?;
        Ok(status)
    });
    let has_succeeded = ended.as_ref().is_ok_and(|status| status.success());
    job.finish(Some(if has_succeeded { Badge::Done } else { Badge::Error }));
    match ended.map(|status| (status.signal(), status.code())) {
        Ok((Some(signal), _)) => {
            // A shell stops its loop on Ctrl-C only if the command itself dies of the signal.
            signals::die_of(signal);
            Ok(128 + signal as u8)
        }
        Ok((None, code)) => Ok(code.unwrap_or(1) as u8),
        Err(error) => {
            eprintln!("claude-status: cannot run {}: {error}", program.display());
            // As a shell would.
            Ok(if error.kind() == ErrorKind::NotFound { 127 } else { 126 })
        }
    }
}
