//! The one place where errors become an exit code.

use std::io;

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
