//! The one place where errors become an exit code.

use std::io;
use std::time::Duration;

/// What was waited for has gone away: Claude, or its pane.
pub const GONE: u8 = 3;
/// A dialog waits for the user.
pub const NEEDS_YOU: u8 = 4;
/// As `timeout` has it.
pub const TIMED_OUT: u8 = 124;

/// The value of a `--timeout`.
pub fn parse_timeout(seconds: &str) -> Result<Duration, String> {
    let timeout = seconds.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    timeout.ok_or_else(|| "expected a number of seconds, such as 30 or 0.5".into())
}

/// Prints the error, if any. A reader that went away, as in `| head`, is no failure.
pub fn code(program: &str, result: anyhow::Result<u8>) -> u8 {
    match result {
        Ok(code) => code,
        Err(error) if error.chain().any(is_closed_pipe) => 0,
        Err(error) => {
            eprintln!("{program}: {error:#}");
            1
        }
    }
}

fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    let json = error.downcast_ref().and_then(serde_json::Error::io_error_kind);
    json.or(error.downcast_ref().map(io::Error::kind)) == Some(io::ErrorKind::BrokenPipe)
}
