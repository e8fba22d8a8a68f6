//! Looking at a session's screen, and pressing keys in it.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use nix::sys::signal::{SigSet, Signal};

use super::deadline::Deadline;
use super::lock::PaneLock;
use super::outcome::Outcome;
use crate::agent::claude::history;
use crate::agent::claude::keys::{KeyAction, Keymap};
use crate::sessions::core::session::Session;
use crate::system::process;
use crate::tmux::Server;
use crate::tmux::input::{self, Screen};

/// How long tmux or Claude Code gets to react to input, on a machine that is far too busy.
pub const REACTION_TIMEOUT: Duration = Duration::from_secs(30);
/// Input that has begun may run this far past the deadline, so that a prompt is not dropped just short of its Enter.
const GRACE: Duration = Duration::from_secs(1);
/// More than this of one look at the screen is a stall of tmux, and does not count against Claude Code.
const LONGEST_LOOK: Duration = Duration::from_millis(100);

pub struct Keyboard {
    pub session: Session,
    /// With the grace added.
    pub deadline: Deadline,
    pub keymap: Keymap,
    /// `None` if the process that started this one has passed its lock on.
    pub lock: Option<PaneLock>,
}

/// The screen, if Claude was running when it was captured. Its box can stay there above a shell's prompt.
pub fn look(session: &Session, deadline: Deadline) -> Result<Screen> {
    let pane = session.interactive_pane()?;
    let screen = input::screen(&patient_server(&pane.server, deadline), pane.id);
    match session.pid().and_then(process::info) {
        None => bail!(Outcome::Gone),
        Some(claude) if claude.is_suspended => bail!("Claude is suspended; run `fg` in its pane"),
        Some(_) if screen.is_err() && deadline.has_passed() => bail!(Outcome::TimedOut),
        Some(_) => screen,
    }
}

pub fn keymap(session: &Session) -> Keymap {
    Keymap::load(&history::config_dir_of(&session.transcript))
}

fn patient_server(server: &Server, deadline: Deadline) -> Server {
    server.clone().with_timeout(deadline.limit(REACTION_TIMEOUT) + LONGEST_LOOK)
}

impl Keyboard {
    /// Waits until no other command types into the pane.
    pub fn take(session: &Session, deadline: Deadline) -> Result<Self> {
        let lock = Some(PaneLock::take(session.interactive_pane()?, deadline)?);
        Ok(Self {
            session: session.clone(),
            deadline: deadline.extended(GRACE),
            keymap: keymap(session),
            lock,
        })
    }

    pub fn look(&self) -> Result<Screen> {
        look(&self.session, self.deadline)
    }

    /// Looks at the screen again and again until `read` finds something on it. `None` if the timeout passes first.
    pub fn wait_for<T>(
        &self,
        timeout: Duration,
        mut read: impl FnMut(&Screen) -> Option<T>,
    ) -> Result<Option<(Screen, T)>> {
        let mut waited = Duration::ZERO;
        loop {
            let start = Instant::now();
            let screen = self.look()?;
            if let Some(found) = read(&screen) {
                return Ok(Some((screen, found)));
            } else if waited > timeout {
                return Ok(None);
            } else if self.deadline.has_passed() {
                bail!(Outcome::TimedOut);
            }
            let pause = (Duration::from_millis(4) + waited / 20).min(Duration::from_millis(250));
            waited += start.elapsed().min(LONGEST_LOOK) + pause;
            thread::sleep(self.deadline.limit(pause));
        }
    }

    /// After an error the input may still arrive, since tmux runs what it was sent when it wakes up.
    pub fn write(&self, seen: &Screen, input: &str) -> Result<()> {
        let pane = self.session.interactive_pane()?;
        match input::write(&patient_server(&pane.server, self.deadline), pane.id, seen, input) {
            Err(_) if self.deadline.has_passed() => bail!(Outcome::TimedOut),
            written => written,
        }
    }

    pub fn press(&self, seen: &Screen, action: KeyAction) -> Result<()> {
        self.write(seen, &self.keymap.input(action)?)
    }
}

/// While this lives, Ctrl-C and its like wait, so that they do not leave input half done.
pub struct HeldSignals(SigSet);

impl HeldSignals {
    pub fn new() -> Result<Self> {
        let signals = SigSet::from_iter([Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP]);
        signals.thread_block()?;
        Ok(Self(signals))
    }
}

impl Drop for HeldSignals {
    fn drop(&mut self) {
        let _ = self.0.thread_unblock();
    }
}
