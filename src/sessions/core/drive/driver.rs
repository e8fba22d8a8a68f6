//! The session that is being driven, and sleeping until it changes.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::deadline::Deadline;
use super::keyboard::REACTION_TIMEOUT;
use super::outcome::Outcome;
use super::progress::Progress;
use crate::sessions::core::resolve;
use crate::sessions::core::session::Session;
use crate::state::Millis;
use crate::system::{self, Sleeper};

/// How often to look at files that the kernel refuses to watch.
const POLL_INTERVAL: Duration = Duration::from_millis(40);
/// A search for a session that fails after this long has waited for a tmux server in vain.
const STALLED_SEARCH: Duration = Duration::from_secs(1);

pub struct Driver {
    pub session: Session,
    pub deadline: Deadline,
    /// Whether someone else answers dialogs, so that they are waited out and not reported.
    pub waits_through_dialogs: bool,
    /// Whether a prompt of ours has been submitted.
    pub has_sent: bool,
    record_path: PathBuf,
    sleeper: Sleeper,
    must_poll: bool,
}

/// Like [`resolve::live`], but it outlasts a stalled tmux server.
pub fn find_session(name: &str) -> Result<Session> {
    let first_try = Instant::now();
    loop {
        let this_try = Instant::now();
        let found = resolve::live(name);
        let has_pane = found.as_ref().is_ok_and(|session| session.pane.is_some());
        if has_pane || this_try.elapsed() < STALLED_SEARCH || first_try.elapsed() > REACTION_TIMEOUT {
            return found;
        }
    }
}

impl Driver {
    pub fn new(session: Session, deadline: Deadline) -> Result<Self> {
        Ok(Self {
            record_path: Progress::follow(&session)?,
            sleeper: Sleeper::new(&[session.live_process()?.pid]),
            waits_through_dialogs: false,
            has_sent: false,
            must_poll: false,
            deadline,
            session,
        })
    }

    pub fn find(name: &str, deadline: Deadline) -> Result<Self> {
        let name = name.to_owned();
        deadline.run(move || Self::new(find_session(&name)?, deadline)).ok_or(Outcome::TimedOut)?
    }

    /// A session that waited for its own turn to end would wait for ever.
    pub(super) fn refuse_own_session(&self) -> Result<()> {
        let mut ancestors = system::process::lineage(std::process::id());
        let is_own = self.session.is_here() && ancestors.any(|it| Some(it.process) == self.session.process);
        ensure!(!is_own, "{:?} is the session that runs this command; name another", self.session.label());
        Ok(())
    }

    /// Fails with [`Outcome::Gone`]. The next [`Self::sleep`] ends when the progress changes.
    pub fn progress(&mut self) -> Result<Progress> {
        self.must_poll |= !self.sleeper.watch(&self.record_path);
        let progress = Progress::read(&self.session).ok_or(Outcome::Gone)?;
        // Both change with `/clear`.
        if let (Some(id), Some(transcript)) = (&progress.session_id, &progress.transcript) {
            self.session.id.clone_from(id);
            self.session.transcript.clone_from(transcript);
        }
        Ok(progress)
    }

    /// The next [`Self::sleep`] also ends when this file changes.
    pub fn watch(&mut self, path: &Path) {
        self.must_poll |= !self.sleeper.watch(path);
    }

    /// Fails with [`Outcome::TimedOut`] or [`Outcome::Gone`].
    pub fn sleep(&mut self, longest: Option<Duration>) -> Result<()> {
        self.sleep_within(self.deadline, longest)
    }

    pub(super) fn sleep_within(&mut self, deadline: Deadline, longest: Option<Duration>) -> Result<()> {
        ensure!(!deadline.has_passed(), Outcome::TimedOut);
        let poll = std::mem::take(&mut self.must_poll).then_some(POLL_INTERVAL);
        let span = [longest, poll, deadline.left()].into_iter().flatten().min();
        ensure!(self.sleeper.sleep(None, span.map(|span| span.as_millis() as Millis + 1)), Outcome::Gone);
        Ok(())
    }
}
