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
mod soak;

fn main() -> anyhow::Result<()> {
    soak::run_sessions(1_000, |version, share| format!("{:?}", mixed_soak::run(version, share)))
}
