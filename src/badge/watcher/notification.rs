//! A notification that is due, and what sending it leaves for the watcher to finish.

use std::fs::File;
use std::process::Child;

use anyhow::Result;

use crate::badge::record::Record;
use crate::badge::registry::Registry;
use crate::state::Badge;

/// Sends it, and returns whether a tmux further out need not notify too.
pub type Notify = fn(Notification) -> Result<bool>;

/// A change that has stood long enough to be told.
pub struct Notification<'a> {
    pub registry: &'a Registry,
    pub record: &'a Record,
    /// The states that it could be about, best first. An unseen answer is `done`, and also its own badge.
    pub states: Vec<Badge>,
    /// The agent's variables, for the commands that are run.
    pub environment: Vec<(String, String)>,
    /// The programs that are started for it go here, and the watcher reaps them.
    pub programs: &'a mut Vec<Child>,
    pub(super) claim: &'a mut Option<File>,
}

impl Notification<'_> {
    /// Whether this server is the one to announce it outside tmux. Every server follows a background session, so
    /// the first to lock its transcript does. The watcher holds that lock until the others have tried.
    pub fn claim(&mut self) -> bool {
        let transcript = self.record.background_session().and(self.record.conversation.transcript.as_ref());
        let Some(file) = transcript.and_then(|path| File::open(path).ok()) else { return true };
        if file.try_lock().is_ok() {
            *self.claim = Some(file);
        }
        self.claim.is_some()
    }
}
