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
mod soak;

fn main() -> anyhow::Result<()> {
    soak::run_sessions(96, |version, share| format!("{} dialogs", dialog_soak::run(version, share)))
}
