//! Follows one Claude Code process through its hooks, its status file, its transcript and its project's crons.
//!
//! The `read_` functions do the I/O. The `take_` functions turn what was read into events, and a trace replays them.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result};
use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::history::{Field, Line, LineRole, LineType, Reader, read_backwards};
use super::hook::Payload;
use super::redact::redact;
use super::status_file::{self, StatusFile};
use super::transcript_events::{CRON_WORDS, KINDS, Translator};
use super::wanted::subagent_transcript;
use super::{crons, program, use_config_dir};
use crate::agent::feed::{Conversation, Feed, Meaning};
use crate::agent::sighting::BackgroundSession;
use crate::state::{Activity, Event, Millis, Moment, Session, Status, Wakeup};
use crate::system::process::Process;
use crate::text;

/// Of a transcript's lines that lie further from its end than this, only those about crons can still matter.
const RECENT_BYTES: u64 = 2 << 20;
const DATE_JITTER: Duration = Duration::from_millis(25);
/// A transcript comes into being some 100 ms after the first prompt. No folder can be watched for it, because its
/// folder is not known, so it is looked for at this interval, for this long.
const SEARCH_INTERVAL: Duration = Duration::from_millis(100);
const SEARCH_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Adapter {
    config_dir: PathBuf,
    /// The status, and the id of the conversation, as the status file last gave them.
    status: Option<Status>,
    status_conversation: Option<String>,
    search_until: Option<Moment>,
    /// The folder in which the process was started.
    project: Option<PathBuf>,
    background_session: Option<BackgroundSession>,
    /// Where the transcript's next line starts.
    offset: u64,
    last_line: Option<Moment>,
    translator: Translator,
    durable_crons: Vec<String>,
    has_read_predecessor: bool,
}

impl Adapter {
    pub fn new(config_dir: PathBuf) -> Self {
        Self { config_dir, ..Self::default() }
    }

    pub fn config_dir(&self) -> &Path {
        &self.config_dir
    }

    pub fn status_path(&self, process: Process) -> PathBuf {
        status_file::path_in(&self.config_dir, process.pid)
    }

    pub fn status_file(&self, process: Process) -> Option<StatusFile> {
        StatusFile::read(&self.status_path(process), process)
    }

    pub fn background_session(&self) -> Option<&BackgroundSession> {
        self.background_session.as_ref()
    }

    pub fn take_hook(&mut self, payload: Payload, conversation: &mut Conversation, feed: &mut Feed) {
        feed.log("hook", || redact(payload.complete_fields().as_bytes()));
        let Meaning::Event(event) = payload.meaning else { return };
        // A subagent may work in a folder of its own.
        if !event.is_from_subagent() && !payload.is_session_end {
            if event == Event::Resumed || payload.conversation.id != conversation.id {
                self.offset = 0;
            }
            conversation.update(payload.conversation);
        }
        feed.event(event);
    }

    /// `None` if there is no status file.
    pub fn take_status(&mut self, json: Option<&[u8]>, conversation: &mut Conversation, feed: &mut Feed) {
        let file = json.and_then(StatusFile::parse).unwrap_or_default();
        let status = file.status();
        let is_other_conversation = file.session_id.is_some() && file.session_id != self.status_conversation;
        if status != self.status || is_other_conversation {
            feed.log("status", || redact(json.unwrap_or_default()));
        }
        let has_just_started =
            self.status.is_none() && status.is_none_or(|status| status.activity == Activity::Idle);
        if status != self.status && !has_just_started {
            self.search_until = Some(feed.now + SEARCH_TIMEOUT);
        }
        if is_other_conversation && file.session_id != conversation.id {
            // No hook has told of this `/clear`, `/resume` or `/branch`, or none has yet.
            if self.status_conversation.is_some() || conversation.id.is_none() {
                if let Some(since) = file.session_since {
                    feed.event_at(feed.clock.moment(since), Event::Started);
                }
                *conversation =
                    Conversation { id: file.session_id.clone(), cwd: file.cwd.clone(), transcript: None };
                self.offset = 0;
            }
        }
        if status != self.status {
            // A status that is read for the first time may have stood for long.
            let stamp = status.map(|status| status.stamp).filter(|stamp| *stamp > feed.clock.booted);
            let since = if self.status_conversation.is_none() { stamp } else { None };
            feed.event_at(since.map_or(feed.now, |since| feed.clock.moment(since)), Event::Status(status));
        }
        self.status = status;
        self.status_conversation = file.session_id.clone().or(self.status_conversation.take());
        self.project = self.project.take().or(file.cwd.clone());
        self.take_background_session(file, feed.clock.wall_time(feed.now));
    }

    pub fn take_line(&mut self, line: Line, feed: &mut Feed) {
        let Some(record) = line.parse(&KINDS).filter(|record| !record.is_sidechain.is_true()) else { return };
        let Some(at) = record.millis().map(|time| feed.clock.moment(time as Millis)) else { return };
        // Lines that are made in one go can be dated in the wrong order. Their order in the file is the true one.
        let at = self.last_line.filter(|last| at.until(*last) <= DATE_JITTER).map_or(at, |last| last.max(at));
        self.last_line = Some(at);
        let events = self.translator.events(&record, at, feed.now, feed.clock);
        if !events.is_empty() {
            feed.log("line", || redact(line.bytes));
            feed.event(Event::TranscriptFound);
        }
        for event in events {
            feed.event_at(at, event);
        }
    }

    /// A subagent's tool call has had its result, so its dialog is closed.
    pub fn take_subagent_result(&mut self, subagent: &str, at: Moment, feed: &mut Feed) {
        let before_now = at.until(feed.now).as_millis();
        feed.log("subagent", || format!("{subagent} {before_now}"));
        feed.event_at(at, Event::Worked { subagent: Some(subagent.into()) });
    }

    pub fn take_durable_crons(&mut self, wakeups: Vec<Wakeup>, feed: &mut Feed) {
        let ids: Vec<String> = wakeups.iter().map(|wakeup| wakeup.id.clone()).collect();
        if ids != self.durable_crons {
            feed.log("durable", || serde_json::to_string(&wakeups).unwrap_or_default());
        }
        self.durable_crons = ids;
        feed.event(Event::DurableWakeupsListed(wakeups));
    }

    pub fn read_status(&mut self, process: Process, conversation: &mut Conversation, feed: &mut Feed) {
        let path = self.status_path(process);
        let mut json = StatusFile::read_json(&path, process);
        // A file that was fine a moment ago is probably being written.
        for _ in 0..3 {
            if json.is_none() && self.status.is_some() && path.exists() {
                thread::sleep(Duration::from_millis(3));
                json = StatusFile::read_json(&path, process);
            }
        }
        self.take_status(json.as_deref(), conversation, feed);
    }

    pub fn read_files(
        &mut self,
        process: Process,
        conversation: &mut Conversation,
        session: &Session,
        feed: &mut Feed,
    ) {
        super::shared_status::lock_if_shared(&self.status_path(process), process);
        self.read_status(process, conversation, feed);
        self.find_transcript(conversation, session, feed);
        if conversation.transcript.is_none() && self.offset == 0 {
            self.read_predecessor(feed);
        }
        if let Some(transcript) = &conversation.transcript {
            self.read_transcript(transcript, feed);
            for subagent in session.asking_subagents() {
                self.read_subagent(transcript, subagent, feed);
            }
        }
        let project = self.project.as_deref().or(conversation.cwd.as_deref());
        if let Some(wakeups) = project.and_then(|project| crons::durable_wakeups(project, process.pid)) {
            self.take_durable_crons(wakeups, feed);
        }
    }

    pub fn release(&self, process: Process) {
        super::shared_status::release(&self.status_path(process));
    }

    pub fn files(&self, process: Process, conversation: &Conversation, session: &Session) -> Vec<PathBuf> {
        let mut files = vec![self.status_path(process)];
        if let Some(transcript) = &conversation.transcript {
            files.push(transcript.clone());
            files
                .extend(session.asking_subagents().map(|subagent| subagent_transcript(transcript, subagent)));
        }
        // To wait for a missing one would mean waking at every change in the project's folder.
        let durable = self.project.as_deref().or(conversation.cwd.as_deref()).map(crons::durable_files);
        files.extend(durable.filter(|[crons, _]| crons.exists()).into_iter().flatten());
        files
    }

    pub fn attach_command(&self) -> Result<Command> {
        let job = self.background_session.as_ref().context("this is no background session")?;
        let mut command = Command::new(program::find()?);
        use_config_dir(command.args(["attach", &job.id]), &self.config_dir);
        Ok(command)
    }

    pub fn describe(&self, process: Process, conversation: &Conversation) -> Vec<(&'static str, String)> {
        let status = match self.status {
            Some(status) => format!("{:?}", status.activity).to_lowercase(),
            None => "unusable, so hooks and the transcript decide".into(),
        };
        let transcript = conversation.transcript.as_deref().filter(|path| path.exists());
        let session = conversation.id.as_deref().unwrap_or("unknown");
        vec![
            ("owner", format!("Claude Code, process {}, session {session}", process.pid)),
            ("status file", format!("{status} ({})", text::short_path(&self.status_path(process)))),
            ("transcript", transcript.map_or("none yet".into(), text::short_path)),
        ]
    }

    fn take_background_session(&mut self, file: StatusFile, now: Millis) {
        let is_background = file.is_background();
        let Some(id) = file.job_id.filter(|_| is_background) else { return };
        let is_attached = file.unwatched != Some(true);
        let attached_since = match &self.background_session {
            Some(before) if is_attached && !before.is_attached => Some(now),
            Some(before) if is_attached => before.attached_since,
            _ => None,
        };
        self.background_session =
            Some(BackgroundSession { id, name: file.name, is_attached, attached_since });
    }

    /// Only hooks say where the transcript is, and it moves when Claude changes its folder.
    fn find_transcript(&self, conversation: &mut Conversation, session: &Session, feed: &mut Feed) {
        let Some(id) = &conversation.id else { return };
        let needs_no_search = |path: &PathBuf| self.offset == 0 && !session.in_turn() || path.exists();
        if conversation.transcript.as_ref().is_some_and(needs_no_search) {
            return;
        }
        if let Some(found) = self.locate_transcript(id) {
            conversation.transcript = Some(found);
        } else if conversation.transcript.is_none() && self.search_until > Some(feed.now) {
            feed.read_again = Some(feed.now + SEARCH_INTERVAL);
        }
    }

    fn locate_transcript(&self, id: &str) -> Option<PathBuf> {
        let projects = fs::read_dir(self.config_dir.join("projects")).into_iter().flatten().flatten();
        projects.map(|project| project.path().join(format!("{id}.jsonl"))).find(|path| path.is_file())
    }

    /// A conversation that moves to the background takes its crons along, but has no transcript there until its
    /// next turn. The transcript that it has left tells of them.
    fn read_predecessor(&mut self, feed: &mut Feed) {
        let Some(job) = self.background_session.as_ref().filter(|_| !self.has_read_predecessor) else {
            return;
        };
        let Ok(json) = fs::read_to_string(self.config_dir.join("jobs").join(&job.id).join("state.json"))
        else {
            return;
        };
        let state: Field = serde_json::from_str(&json).unwrap_or_default();
        if let Some(transcript) = self.locate_transcript(&state.member("movedFromSessionId").text()) {
            self.read_transcript(&transcript, feed);
            self.offset = 0;
        }
        self.has_read_predecessor = true;
    }

    fn read_transcript(&mut self, transcript: &Path, feed: &mut Feed) {
        let Ok(length) = transcript.metadata().map(|file| file.len()) else { return };
        if length == self.offset {
            return;
        }
        let mut reader = Reader::at(transcript, if length < self.offset { 0 } else { self.offset });
        let cron_words = CRON_WORDS.map(memmem::Finder::new);
        let _ = reader.read(|line| {
            if line.from_end < RECENT_BYTES || cron_words.iter().any(|word| word.find(line.bytes).is_some()) {
                self.take_line(line, feed);
            }
        });
        self.offset = reader.offset();
    }

    fn read_subagent(&mut self, transcript: &Path, subagent: &str, feed: &mut Feed) {
        let mut result = None;
        let _ = read_backwards(&subagent_transcript(transcript, subagent), |line| {
            let record = line.parse(&[LineType::User]).filter(|record| record.role() == LineRole::ToolResult);
            result = record.and_then(|record| record.millis());
            if result.is_some() || line.from_end > RECENT_BYTES {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        if let Some(time) = result {
            self.take_subagent_result(subagent, feed.clock.moment(time as Millis), feed);
        }
    }
}
