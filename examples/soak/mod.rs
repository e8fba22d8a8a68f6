//! The command line of the long runs: `[COUNT [SESSIONS [CLAUDE_VERSION]]]`.

use std::ops::Range;
use std::{env, thread};

use anyhow::Result;

/// Shares the rounds among sessions that run side by side, and prints what `run` returns for each.
pub fn run_sessions(
    default_count: usize,
    run: impl Fn(Option<&str>, Range<usize>) -> String + Sync,
) -> Result<()> {
    let count: usize = env::args().nth(1).map_or(Ok(default_count), |count| count.parse())?;
    let sessions: usize = env::args().nth(2).map_or(Ok(2), |count| count.parse())?;
    let version = env::args().nth(3);
    let (version, run) = (version.as_deref(), &run);
    thread::scope(|scope| {
        for session in 0..sessions {
            let share = count * session / sessions..count * (session + 1) / sessions;
            scope.spawn(move || println!("session {session}: {}", run(version, share)));
        }
    });
    Ok(())
}
