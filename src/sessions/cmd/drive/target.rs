//! The session that is being driven: looking at it, sleeping on it, and taking turns with other senders.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use nix::errno::Errno;
use nix::fcntl::{FcntlArg, fcntl};
use nix::libc;

use super::outcome::Outcome;
use crate::badge::{self, Pane, Record, watcher};
use crate::sessions::core::resolve;
use crate::sessions::core::session::{Kind, Session};
use crate::state::{Activity, Millis};
use crate::system::{self, Sleeper};

/// How often to look at what the kernel cannot or will not watch.
pub const GLANCE: Millis = 10;

pub struct Target {
    pub live: Session,
    pub pid: u32,
    pub pane: Pane,
    /// Whether we have submitted text.
    pub has_sent: bool,
    record_path: PathBuf,
    sleeper: Sleeper,
    is_blind: bool,
    deadline: Option<Millis>,
}

/// The right to type into a pane, until it is dropped or its holder dies.
pub struct Keyboard {
    _lock: File,
}

pub fn pane_of(live: &Session) -> Result<Pane> {
    let pane = live.pane.clone().filter(|_| live.kind == Kind::Interactive);
    pane.with_context(|| format!("{:?} is not an interactive session in a tmux pane", live.label()))
}

impl Target {
    pub fn find(name: &str, timeout: Option<Duration>) -> Result<Self> {
        let (live, now) = (resolve::live(name)?, system::now());
        let pane = pane_of(&live)?;
        let pid = live.live_process()?.pid;
        ensure!(
            pane.record().is_some_and(|record| record.owner.process.pid == pid),
            "{name:?} runs without the claude-status plugin; start sessions with `claude-sessions new`"
        );
        if !pane.is_watched() {
            watcher::revive(&pane.server, pane.server_pid)?;
        }
        Ok(Self {
            record_path: pane.record_path()?,
            sleeper: Sleeper::new(&[pid]),
            has_sent: false,
            is_blind: false,
            deadline: timeout.and_then(|timeout| now.checked_add(timeout.as_millis().try_into().ok()?)),
            live,
            pid,
            pane,
        })
    }

    /// A session that waited for its own turn to end would wait for ever.
    pub fn refuse_own_session(&self) -> Result<()> {
        let mut ancestors = system::process::lineage(std::process::id());
        let is_own = self.live.is_here() && ancestors.any(|it| it.process.pid == self.pid);
        ensure!(!is_own, "{:?} is the session that runs this command; name another", self.live.label());
        Ok(())
    }

    /// Fails with [`Outcome::Gone`]. The next [`Self::sleep`] ends when the record changes.
    pub fn record(&mut self) -> Result<Record> {
        self.is_blind |= !self.sleeper.watch(&self.record_path);
        let is_ours = |record: &Record| {
            record.owner.process.pid == self.pid && record.session.activity() != Some(Activity::Parked)
        };
        Ok(self.pane.record().filter(is_ours).ok_or(Outcome::Gone)?)
    }

    /// The next [`Self::sleep`] also ends when this file changes.
    pub fn watch(&mut self, path: &Path) {
        self.is_blind |= !self.sleeper.watch(path);
    }

    /// Fails with [`Outcome::TimedOut`] or [`Outcome::Gone`].
    pub fn sleep(&mut self, longest: Option<Millis>) -> Result<()> {
        let left = self.deadline.map(|deadline| deadline.saturating_sub(system::now()));
        ensure!(left != Some(0), Outcome::TimedOut);
        self.sleep_past_deadline(longest.into_iter().chain(left).min())
    }

    /// For what must not be left half done.
    pub fn sleep_past_deadline(&mut self, longest: Option<Millis>) -> Result<()> {
        let glance = std::mem::take(&mut self.is_blind).then_some(4 * GLANCE);
        ensure!(self.sleeper.sleep(None, longest.into_iter().chain(glance).min()), Outcome::Gone);
        Ok(())
    }

    /// Each pane has one byte of one file to lock, so that no files pile up.
    pub fn keyboard(&mut self) -> Result<Keyboard> {
        let path = badge::folder(&self.pane.server)?.join("keyboards");
        let file = File::options().append(true).create(true).open(&path);
        let file = file.with_context(|| format!("cannot open {}", path.display()))?;
        let byte = libc::flock {
            l_type: libc::F_WRLCK as _,
            l_whence: libc::SEEK_SET as _,
            l_start: self.pane.id.0.into(),
            l_len: 1,
            l_pid: 0,
        };
        loop {
            match fcntl(&file, FcntlArg::F_SETLK(&byte)) {
                Ok(_) => return Ok(Keyboard { _lock: file }),
                Err(Errno::EAGAIN | Errno::EACCES) => self.sleep(Some(GLANCE))?,
                Err(error) => bail!("cannot lock {}: {error}", path.display()),
            }
        }
    }

    /// It changes with `/clear`, and does not exist before the first prompt.
    pub fn transcript(&self, record: &Record) -> PathBuf {
        record.transcript.clone().unwrap_or_else(|| self.live.transcript.clone())
    }
}
