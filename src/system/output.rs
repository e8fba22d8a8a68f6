//! Running a program that may hang.

use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Command, Output, Stdio};
use std::time::Duration;

/// Like [`Command::output`], but a program that stays silent for this long is killed, and the error is `WouldBlock`.
pub fn output_within(command: &mut Command, timeout: Duration) -> io::Result<Output> {
    // Unlike a pipe, a socket can be read with a time limit.
    let channel = || -> io::Result<(UnixStream, OwnedFd)> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(timeout))?;
        Ok((ours, theirs.into()))
    };
    let (mut stdout_reader, stdout_writer) = channel()?;
    let (mut stderr_reader, stderr_writer) = channel()?;
    let mut child = command.stdin(Stdio::null()).stdout(stdout_writer).stderr(stderr_writer).spawn()?;
    // The command holds on to the writing ends, and nothing ends while they are open.
    command.stdout(Stdio::null()).stderr(Stdio::null());

    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let read = stdout_reader.read_to_end(&mut stdout).and_then(|_| stderr_reader.read_to_end(&mut stderr));
    if read.is_err() {
        child.kill()?;
    }
    let status = child.wait()?;
    read.map(|_| Output { status, stdout, stderr })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_returns_both_outputs_or_ends_a_program_that_hangs() {
        let run = |script, timeout| output_within(Command::new("sh").args(["-c", script]), timeout);
        let output = run("echo out; echo error >&2; exit 3", Duration::from_secs(60)).unwrap();
        assert_eq!(
            (output.status.code(), &output.stdout[..], &output.stderr[..]),
            (Some(3), &b"out\n"[..], &b"error\n"[..])
        );
        let error = run("exec sleep 600", Duration::from_millis(10)).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::WouldBlock);
    }
}
