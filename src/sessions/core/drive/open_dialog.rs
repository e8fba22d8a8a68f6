//! Which dialog is open, and telling it from the one that takes its place.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::deadline::Deadline;
use super::progress::read_status_file;
use super::{keyboard, lock};
use crate::agent::claude::history::stable_hash;
use crate::agent::claude::screen::{Dialog, DialogKind, InputBox, last_panel, without_spaces};
use crate::sessions::core::session::Session;
use crate::state::{Activity, Millis};
use crate::tmux::input::Screen;

/// How long the screen and Claude Code's status get to agree on whether a dialog is open.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(1);
const LOOK_INTERVAL: Duration = Duration::from_millis(10);

pub struct OpenDialog {
    pub id: String,
    pub screen: Screen,
    /// `None` if the screen shows no choices that we can read.
    pub dialog: Option<Dialog>,
    /// When Claude Code began to wait. Zero if it does not say.
    pub waiting_since: Millis,
    /// How many answers we have given since then. Subagents' dialogs queue up without a break in the waiting.
    pub answers_given: u64,
}

impl OpenDialog {
    pub fn find(session: &Session, deadline: Deadline) -> Result<Option<Self>> {
        let start = Instant::now();
        loop {
            let is_overdue = start.elapsed() > SETTLE_TIMEOUT;
            let waiting = waiting_since(session);
            let screen = keyboard::look(session, deadline)?;
            let dialog = Dialog::find(&screen.styled);
            let is_steady = waiting_since(session) == waiting;
            let has_agreed = match (waiting, &dialog) {
                (Waiting::No, None) if is_steady => return Ok(None),
                (Waiting::Unknown, None) => return Ok(None),
                (Waiting::No, _) => false,
                (_, Some(_)) => true,
                (Waiting::ForUsersDialog(_), None) => InputBox::find(&screen.styled).is_none(),
                (Waiting::ForAnswer(_), None) => false,
            };
            if has_agreed && is_steady || is_overdue {
                return Ok(Some(Self::new(session, waiting, screen, dialog)));
            }
            thread::sleep(LOOK_INTERVAL);
        }
    }

    fn new(session: &Session, waiting: Waiting, screen: Screen, mut dialog: Option<Dialog>) -> Self {
        // Claude Code's own yes-or-no questions, such as whether to use an API key, look the same but change settings.
        if let Some(dialog) = &mut dialog
            && dialog.kind == DialogKind::Permission
            && !matches!(waiting, Waiting::ForAnswer(_))
        {
            dialog.kind = DialogKind::Other;
        }
        let waiting_since = waiting.since();
        let answers_given = AnswerCount::read(session, waiting_since);
        let words =
            dialog.as_ref().map_or_else(|| without_spaces(&last_panel(&screen.styled)), Dialog::fingerprint);
        let id = dialog_id(session, &format!("{waiting_since} {answers_given} {words}"));
        Self { id, screen, dialog, waiting_since, answers_given }
    }

    /// The dialog on this later screen, if it is still this one.
    pub fn same_on(&self, session: &Session, screen: &Screen) -> Option<Dialog> {
        let now = Dialog::find(&screen.styled)?;
        let is_same = self.dialog.as_ref().is_some_and(|before| before.fingerprint() == now.fingerprint());
        (is_same && self.is_still_waiting(session)).then_some(now)
    }

    /// Whether Claude Code has waited without a break since this dialog was found.
    pub fn is_still_waiting(&self, session: &Session) -> bool {
        waiting_since(session).since() == self.waiting_since
    }

    /// From now on, even a dialog with the same words has another id.
    pub fn count_answer(&self, session: &Session) -> Result<()> {
        AnswerCount::write(session, self.waiting_since, self.answers_given + 1)
    }
}

pub fn dialog_id(session: &Session, facts: &str) -> String {
    let process = session.process.map(|process| (process.pid, process.birth));
    format!("{:012x}", stable_hash(&format!("{process:?} {facts}")) >> 16)
}

#[derive(Clone, Copy, PartialEq)]
enum Waiting {
    ForAnswer(Millis),
    ForUsersDialog(Millis),
    No,
    Unknown,
}

impl Waiting {
    fn since(self) -> Millis {
        match self {
            Self::ForAnswer(since) | Self::ForUsersDialog(since) => since,
            Self::No | Self::Unknown => 0,
        }
    }
}

fn waiting_since(session: &Session) -> Waiting {
    match read_status_file(session).and_then(|file| file.status()) {
        Some(status) if status.activity == Activity::Asking => Waiting::ForAnswer(status.stamp),
        Some(status) if status.activity == Activity::InDialog => Waiting::ForUsersDialog(status.stamp),
        Some(_) => Waiting::No,
        None => Waiting::Unknown,
    }
}

/// Each pane has 16 bytes of one file: when the waiting began, and how many answers were given since.
struct AnswerCount;

impl AnswerCount {
    const FILE: &str = "answers";

    fn read(session: &Session, waiting_since: Millis) -> u64 {
        let read = || {
            let pane = session.pane.as_ref()?;
            let mut words = [[0; 8]; 2];
            let file = File::open(lock::folder(pane).ok()?.join(Self::FILE)).ok()?;
            file.read_exact_at(words.as_flattened_mut(), 16 * u64::from(pane.id.0)).ok()?;
            let [since, count] = words.map(u64::from_le_bytes);
            (since == waiting_since).then_some(count)
        };
        read().unwrap_or(0)
    }

    fn write(session: &Session, waiting_since: Millis, count: u64) -> Result<()> {
        let pane = session.interactive_pane()?;
        let path = lock::folder(pane)?.join(Self::FILE);
        let file = File::options().write(true).create(true).truncate(false).open(path)?;
        let words = [waiting_since, count].map(u64::to_le_bytes);
        Ok(file.write_all_at(words.as_flattened(), 16 * u64::from(pane.id.0))?)
    }
}
