//! Ending sessions. This signals Claude and leaves panes alone: one that we opened closes by itself.

use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::session::{Kind, Session};
use super::{restore, terminate};
use crate::agent::claude::flags;
use crate::system::process::lineage;

/// Returns once Claude has gone. Its conversation can be resumed.
pub fn end(session: &Session) -> Result<()> {
    end_all(std::slice::from_ref(session), |_| Ok(()))
}

/// Ends sessions side by side, and calls `ended` for each that has gone. One failure does not stop the others.
pub fn end_all(sessions: &[Session], mut ended: impl FnMut(&Session) -> Result<()>) -> Result<()> {
    // This comes first, because the last Claude takes its server along, and with it a popup that runs this.
    let processes: Vec<_> = sessions.iter().filter_map(|session| session.process).collect();
    let mut outcome = restore::list::forget(&processes);

    // Ending the Claude that runs this command ends the command, so that one goes last.
    let ancestors: Vec<u32> = lineage(std::process::id()).map(|ancestor| ancestor.process.pid).collect();
    let is_ancestor = |session: &&Session| session.pid().is_some_and(|pid| ancestors.contains(&pid));
    let (last, first): (Vec<&Session>, Vec<&Session>) = sessions.iter().partition(is_ancestor);
    for group in [first, last] {
        let requests: Vec<Result<()>> = group.iter().map(|session| request_end(session)).collect();
        let requested = Instant::now();
        for (session, request) in group.into_iter().zip(requests) {
            let deadline = requested + grace(session);
            let gone = request.and_then(|()| terminate::wait_or_kill(session.live_process()?, deadline));
            outcome = outcome.and(gone.and_then(|()| ended(session)));
        }
    }
    outcome
}

fn grace(session: &Session) -> Duration {
    // A loop first has to end the Claude of its round, and then to save its state.
    Duration::from_millis(if session.kind == Kind::Ralph { 3 * terminate::GRACE } else { terminate::GRACE })
}

fn request_end(session: &Session) -> Result<()> {
    let process = session.live_process()?;
    let record = || session.pane.as_ref()?.record_of(process.pid);
    ensure!(
        process.is_alive() || record().is_none_or(|record| record.owner.has_ended()),
        "{:?} runs in a sandbox with process ids of its own, so it has to be quit in its pane",
        session.label()
    );
    let Kind::Background { job } = &session.kind else {
        return terminate::request(process);
    };
    // Claude Code's daemon would take a signal for a crash, and start the session again.
    let output = session.claude_command()?.args(flags::stop(job)).stdin(Stdio::null()).output()?;
    ensure!(output.status.success(), "claude stop {job}: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}
