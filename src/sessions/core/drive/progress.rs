//! What the badge's record says of a session, in the terms that driving needs.

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::agent::claude::history;
use crate::agent::claude::status_file::{self, StatusFile};
use crate::sessions::core::session::{Session, State};
use crate::state::{Activity, Ending, Millis};

/// How long a watcher that has only just started gets to notice a session.
const RECORD_TIMEOUT: Duration = Duration::from_secs(2);

/// All times are on the wall clock, as those of the transcript are.
pub struct Progress {
    pub session_id: Option<String>,
    pub transcript: Option<PathBuf>,
    pub state: State,
    /// When the state last changed.
    pub since: Millis,
    pub in_turn: bool,
    /// No turn is running, and no background agent has yet to report.
    pub is_at_rest: bool,
    /// Claude waits for the answer to a dialog.
    pub is_asking: bool,
    /// Some dialog is open, which may be one that the user opened.
    pub has_dialog: bool,
    /// The tool or MCP server that a hook has named for the open dialog.
    pub asking_tool: Option<String>,
    pub ending: Option<Ending>,
    /// When it last went to work from rest.
    pub began: Option<Millis>,
    /// When a person last submitted a prompt.
    pub prompted: Option<Millis>,
    /// When a hook last said how a turn ends.
    pub ended: Option<Millis>,
}

impl Progress {
    /// `None` once the process has ended, or has handed its conversation to a background process.
    pub fn read(session: &Session) -> Option<Self> {
        let record = session.pane.as_ref()?.record_of(session.pid()?)?;
        let activity = record.session.activity();
        if activity == Some(Activity::Parked) {
            return None;
        }
        let times = record.turn_times();
        let is_asking = record.is_asking();
        Some(Self {
            state: State::live(record.badge()),
            since: record.since,
            in_turn: record.session.in_turn(),
            is_at_rest: record.session.is_at_rest(),
            is_asking,
            has_dialog: is_asking || activity == Some(Activity::InDialog),
            asking_tool: record.detail().tool.map(String::from),
            ending: record.session.ending().cloned(),
            began: times.began,
            prompted: times.prompted,
            ended: times.ended,
            session_id: record.conversation.id,
            transcript: record.conversation.transcript,
        })
    }

    /// Makes sure that the record is kept up to date, and returns the file that changes with it.
    pub(super) fn follow(session: &Session) -> Result<PathBuf> {
        let pane = session.interactive_pane()?;
        pane.registry().ensure_watcher()?;
        let start = Instant::now();
        let record = loop {
            match pane.record_of(session.live_process()?.pid) {
                None if start.elapsed() < RECORD_TIMEOUT => thread::sleep(Duration::from_millis(20)),
                record => break record,
            }
        };
        record.and_then(|record| pane.record_path(&record)).with_context(|| {
            format!(
                "{:?} runs without the claude-status plugin; start sessions with `claude-sessions new`",
                session.label()
            )
        })
    }
}

/// What Claude Code itself says of the session. There is no such file while a dialog holds up its start.
pub fn read_status_file(session: &Session) -> Option<StatusFile> {
    let process = session.process?;
    let path = status_file::path_in(&history::config_dir_of(&session.transcript), process.pid);
    StatusFile::read(&path, process)
}
