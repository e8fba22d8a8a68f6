//! Dialogs of every kind in the real Claude Code, each answered by two scripts that race. It fails if a dialog is
//! described wrongly, or gets any answer but that of the one winner.
//!
//! `cargo build --release && cargo run --release --example dialog_soak [ROUNDS [SESSIONS [CLAUDE_VERSION]]]`

#[path = "../tests/drive/dialog_soak.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod dialog_soak;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/drive/rig.rs"]
mod rig;

use std::{env, thread};

use anyhow::Result;

fn main() -> Result<()> {
    let count: usize = env::args().nth(1).map_or(Ok(96), |count| count.parse())?;
    let sessions: usize = env::args().nth(2).map_or(Ok(2), |count| count.parse())?;
    let version = env::args().nth(3);
    let version = version.as_deref();
    thread::scope(|scope| {
        for session in 0..sessions {
            let share = count * session / sessions..count * (session + 1) / sessions;
            scope.spawn(move || println!("session {session}: {} dialogs", dialog_soak::run(version, share)));
        }
    });
    Ok(())
}
