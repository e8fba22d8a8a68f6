//! Sends to the real Claude Code, with source code, invisible characters, narrow panes and a stalling tmux among
//! them. It fails if one is cut, doubled or misreported.
//!
//! `cargo build --release && cargo run --release --example mixed_soak [SENDS [SESSIONS [CLAUDE_VERSION]]]`

#[path = "../tests/drive/mixed_soak.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod mixed_soak;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/drive/rig.rs"]
mod rig;

use std::{env, thread};

use anyhow::Result;

fn main() -> Result<()> {
    let count: usize = env::args().nth(1).map_or(Ok(1_000), |count| count.parse())?;
    let sessions: usize = env::args().nth(2).map_or(Ok(2), |count| count.parse())?;
    let version = env::args().nth(3);
    let version = version.as_deref();
    thread::scope(|scope| {
        for session in 0..sessions {
            let share = count * session / sessions..count * (session + 1) / sessions;
            scope.spawn(move || println!("session {session}: {:?}", mixed_soak::run(version, share)));
        }
    });
    Ok(())
}
