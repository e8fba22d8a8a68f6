//! Ending sessions. It signals Claude and leaves panes alone: one that we opened closes by itself.

use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use super::session::{Kind, Session};
use super::{restore, terminate};
use crate::agent::claude::program;
use crate::system;

/// Returns once Claude has gone. Its conversation can be resumed.
pub fn end(session: &Session) -> Result<()> {
    end_all(std::slice::from_ref(session))
}

pub fn end_all(sessions: &[Session]) -> Result<()> {
    // First, because the last Claude takes its server along, and with it a popup that runs this.
    let forgotten = sessions.iter().filter_map(Session::pid).try_for_each(restore::list::forget);
    let asked: Vec<Result<()>> = sessions.iter().map(ask_to_end).collect();
    let deadline = system::now() + terminate::GRACE;
    let finish = |(session, asked): (&Session, Result<()>)| {
        asked.and_then(|()| terminate::insist(session.live_process()?, deadline))
    };
    sessions.iter().zip(asked).map(finish).fold(Ok(()), Result::and).and(forgotten)
}

fn ask_to_end(session: &Session) -> Result<()> {
    let Kind::Background { job } = &session.kind else {
        return terminate::ask(session.live_process()?);
    };
    // Claude Code's daemon would take a signal for a crash, and start the session again.
    let output = Command::new(program::find()?).args(["stop", job]).stdin(Stdio::null()).output()?;
    ensure!(output.status.success(), "claude stop {job}: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}
