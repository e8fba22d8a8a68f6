//! Joins what the badge's record and Claude Code's status file say of one process.

use std::path::PathBuf;

use crate::agent::claude::status_file::{self, StatusFile};
use crate::agent::claude::variables::REMOTE_SESSION;
use crate::agent::claude::{self, discovery, flags, history};
use crate::agent::{Adapter, Conversation, Mode};
use crate::badge::{Pane, Record};
use crate::sessions::core::session::{Kind, Session, State};
use crate::sessions::core::variables::{PANEL, REMOTE, ROLE};
use crate::state::{self, Activity, Event, Input, Moment, Verdict};
use crate::system::{self, process, process::Process};
use crate::tmux::states::SPARES;
use crate::tmux::workspace::Place;

pub struct ClaudeProcess {
    pub process: Process,
    config_dir: PathBuf,
    /// Empty while a dialog holds up its start.
    file: StatusFile,
    record: Option<Record>,
}

impl ClaudeProcess {
    /// `None` if the record is another agent's, a job's or a script's.
    pub fn recorded(record: Record) -> Option<Self> {
        #[allow(irrefutable_let_patterns)]
        let Adapter::Claude(adapter) = record.owner.adapter()? else { return None };
        let process = record.owner.process;
        let file = adapter.status_file(process).unwrap_or_default();
        Some(Self { process, config_dir: adapter.config_dir().into(), file, record: Some(record) })
    }

    /// One that no watcher follows: it runs outside tmux, or in a server without the plugin.
    pub fn unrecorded(process: Process, config_dir: PathBuf) -> Option<Self> {
        let file = StatusFile::read(&status_file::path_in(&config_dir, process.pid), process)?;
        Some(Self { process, config_dir, file, record: None })
    }

    /// One that has written no file yet.
    pub fn starting(process: Process, cwd: PathBuf) -> Self {
        let config_dir = discovery::config_dir_of(&process::environment(process.pid));
        let mut file = StatusFile::default();
        file.cwd = Some(cwd);
        Self { process, config_dir: config_dir.unwrap_or_else(claude::config_dir), file, record: None }
    }

    pub fn kind(&self) -> Kind {
        let is_headless = self.record.as_ref().and_then(Record::mode) == Some(Mode::Headless);
        match &self.file.job_id {
            Some(job) if self.file.is_background() => Kind::Background { job: job.clone() },
            _ if is_headless || self.file.is_headless() => Kind::Headless,
            _ => Kind::Interactive,
        }
    }

    /// Whether `claude rc` has started it.
    pub fn is_from_remote_control(environment: &[String]) -> bool {
        [REMOTE_SESSION, (ROLE, REMOTE)]
            .iter()
            .any(|(name, value)| process::variable(environment, name) == Some(value))
    }

    /// `None` for a process that is no session of the user's. Its title is its name, for now.
    pub fn into_session(self, window: Option<(Pane, Place)>) -> Option<Session> {
        let kind = self.kind();
        let Self { process, config_dir, file, record } = self;
        let status = file.status();
        // A parked process has moved its conversation to a background process, which is listed in its place.
        let is_parked = status.is_some_and(|status| status.activity == Activity::Parked);
        let is_spare =
            file.spare == Some(true) || window.as_ref().is_some_and(|(_, place)| place.session == SPARES);
        let is_ordinary = kind == Kind::Interactive && window.is_some();
        let environment = if is_ordinary { Vec::new() } else { process::environment(process.pid) };
        if is_parked || is_spare || process::variable(&environment, ROLE) == Some(PANEL) {
            return None;
        }

        let (verdict, since) = match &record {
            Some(record) => (record.verdict, record.since),
            None => (verdict_of(status), status.map_or(process.started * 1000, |status| status.stamp)),
        };
        let Conversation { id, cwd, transcript } =
            record.map(|record| record.conversation).unwrap_or_default();
        let arguments = || process::arguments(process.pid);
        let id = id.or(file.session_id).or_else(|| flags::conversation_id(&arguments()).map(String::from));
        let id = id.unwrap_or_else(|| Session::placeholder_id(process.pid));
        // The status file first, because a record's folder follows Claude's `cd`.
        let cwd = file.cwd.or(cwd)?;
        let transcript = transcript.unwrap_or_else(|| {
            history::project_dir_in(&history::projects_dir_in(&config_dir), &cwd).join(format!("{id}.jsonl"))
        });
        // Older versions of Claude Code leave the name out of the status file.
        let name = file.name.or_else(|| flags::name(&arguments()).map(String::from));
        let name = name.unwrap_or_else(|| cwd.file_name().unwrap_or_default().to_string_lossy().into());
        let (pane, place) = window.unzip();
        Some(Session {
            id,
            title: name.clone(),
            name: Some(name),
            cwd,
            branch: None,
            transcript,
            state: State::live(verdict.badge()),
            urgency: Some(verdict.urgency()),
            since,
            process: Some(process),
            pane,
            place,
            kind,
            config_dir: Some(config_dir),
            is_remote: file.bridge_session_id.is_some() || Self::is_from_remote_control(&environment),
        })
    }
}

/// What the badge's reducer makes of a status alone, once it has stood for a while.
fn verdict_of(status: Option<state::Status>) -> Verdict {
    state::Session::default().step([Input::Event(Moment(0), Event::Status(status))], system::moment())
}
