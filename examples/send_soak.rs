//! 200 sends to the real Claude Code: each must arrive once and return its own answer. Prints how long they took.
//!
//! `cargo build --release && cargo run --release --example send_soak [SESSIONS]`

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/drive/rig.rs"]
mod rig;
#[path = "../tests/drive/soak.rs"]
mod soak;

use std::env;
use std::io::{self, Write};

use anyhow::Result;

const SENDS: usize = 200;

fn main() -> Result<()> {
    let sessions = env::args().nth(1).map_or(Ok(4), |count| count.parse())?;
    let times = soak::run(sessions, SENDS);
    let mut out = io::stdout();
    writeln!(
        out,
        "{} of {SENDS} sends arrived once and returned their own answer; sessions: {sessions}",
        times.len()
    )?;
    for (step, name) in
        ["start to request", "answer to turn's end", "turn's end to return"].iter().enumerate()
    {
        let span = |times: &soak::Times| times[step + 1].duration_since(times[step]).unwrap_or_default();
        let mut spans: Vec<u128> = times.iter().map(|times| span(times).as_millis()).collect();
        spans.sort_unstable();
        let percentile = |percent: usize| spans[(spans.len() * percent).div_ceil(100) - 1];
        writeln!(
            out,
            "{name}: p50 {} ms, p95 {} ms, worst {} ms",
            percentile(50),
            percentile(95),
            percentile(100)
        )?;
    }
    Ok(())
}
