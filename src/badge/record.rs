//! All that is kept about one session.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::placement::{Claim, Facts};
use super::record_id::RecordId;
use super::relay::{Relayed, Report};
use crate::agent::{self, Adapter, BackgroundSession, Conversation, Feed, Mode};
use crate::state::{Activity, Badge, Event, Millis, Moment, Reason, Session, TurnTimes, Verdict};
use crate::system;
use crate::system::process::{self, Process};
use crate::tmux::PaneId;
use crate::tmux::states::{Delivery, PaneState};

pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");
/// How long a badge has to stand before it is worth a notification. Another hook may answer a dialog at once.
pub const NOTIFY_DELAY: Duration = Duration::from_millis(500);

/// It holds no prompt or answer text, and lasts no longer than its owner.
///
/// Every hook reads one, so it is stored with postcard, which is quick and small. That format has no names for
/// fields, so no type in here may skip or flatten one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// Of the program that wrote it. Another version starts afresh, with a watcher of its own.
    version: String,
    pub owner: Owner,
    /// The pane that the owner runs in, which need not be the one that shows it.
    pub pane: Option<PaneId>,
    /// That pane's first process, unless it is hidden from us, as in a sandbox. Its end is the record's end too.
    pub pane_pid: Option<u32>,
    pub(super) attached_in: Vec<PaneId>,
    pub(super) is_attached_elsewhere: bool,
    /// No other record has a claim to its pane, so that its hooks need not look for any.
    pub(super) is_alone: bool,
    pub(super) is_suspended: bool,
    /// The owner has said that it is ending. The watcher removes the record once it has.
    pub(super) has_left: bool,
    pub(super) delivery: Delivery,
    pub conversation: Conversation,
    pub session: Session,
    pub verdict: Verdict,
    /// When the badge last changed.
    pub since: Millis,
    pub(super) notify_due: Option<Moment>,
    /// The unseen answer that the user has been told of, so that it is told only once.
    notified_answer: Option<Moment>,
    /// Whether the watcher knows the variables that a notification's command gets.
    pub(super) has_sent_environment: bool,
    /// The file that its inputs are logged to.
    pub trace: Option<PathBuf>,
}

/// The process that a session lives in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Owner {
    pub process: Process,
    pub role: Role,
    /// Only a watcher in the same pid namespace can follow it.
    pub(super) namespace: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Agent {
        adapter: Box<Adapter>,
        mode: Mode,
    },
    /// A command that shows its own progress, such as `claude-status run`.
    Job,
    /// The pane's foreground program, such as `ssh`, stands in for a session that reports through it.
    Relayed(Box<Relayed>),
    /// The pane's first process stands in for the scripts that set its badge.
    Scripts,
}

impl Owner {
    pub(super) fn new(process: Process, role: Role) -> Self {
        Self { process, role, namespace: process::pid_namespace() }
    }

    /// A process in another sandbox is taken to live until its own watcher says otherwise.
    pub fn has_ended(&self) -> bool {
        self.namespace == process::pid_namespace() && !self.process.is_alive()
    }

    pub fn adapter(&self) -> Option<&Adapter> {
        match &self.role {
            Role::Agent { adapter, .. } => Some(adapter),
            Role::Relayed(_) | Role::Job | Role::Scripts => None,
        }
    }
}

impl Record {
    /// `trace_folder` is where to log its inputs, if anywhere.
    pub(super) fn new(owner: Owner, pane: Option<PaneId>, trace_folder: Option<PathBuf>) -> Self {
        let process = owner.process;
        let mut record = Self {
            version: VERSION.into(),
            owner,
            pane,
            pane_pid: None,
            attached_in: Vec::new(),
            is_attached_elsewhere: false,
            is_alone: false,
            is_suspended: false,
            has_left: false,
            delivery: Delivery::Wait,
            conversation: Conversation::default(),
            session: Session::default(),
            verdict: Verdict::default(),
            since: system::now(),
            notify_due: None,
            notified_answer: None,
            has_sent_environment: false,
            trace: trace_folder
                .map(|folder| folder.join(format!("{}-{}.trace", process.started, process.pid))),
        };
        // What its transcript holds from before this moment was another process's work.
        let mut feed = record.feed();
        let (booted, born) = (feed.clock.booted, process.start_moment());
        feed.log("start", || format!("{booted} {}", born.0));
        feed.event_at(born, Event::Started);
        record.step(feed);
        record
    }

    pub(super) fn decode(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok().filter(|record: &Self| record.version == VERSION)
    }

    /// The version comes first in every version's records.
    pub(super) fn is_of_another_version(bytes: &[u8]) -> bool {
        postcard::from_bytes::<&str>(bytes).is_ok_and(|version| !version.is_empty() && version != VERSION)
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        postcard::to_allocvec(self).unwrap_or_default()
    }

    pub(super) fn id(&self) -> RecordId {
        let pid = if self.owner.role == Role::Scripts { 0 } else { self.owner.process.pid };
        RecordId { pane: self.pane, pid }
    }

    pub fn badge(&self) -> Option<Badge> {
        self.verdict.badge()
    }

    pub fn is_same_session(&self, other: &Self) -> bool {
        self.id() == other.id()
    }

    /// `None` unless its owner is an agent.
    pub fn mode(&self) -> Option<Mode> {
        match self.owner.role {
            Role::Agent { mode, .. } => Some(mode),
            Role::Relayed(_) | Role::Job | Role::Scripts => None,
        }
    }

    pub fn background_session(&self) -> Option<&BackgroundSession> {
        self.owner.adapter()?.background_session()
    }

    /// The pane whose title its adapter reads, if it reads one.
    pub(super) fn titled_pane(&self) -> Option<PaneId> {
        self.pane.filter(|_| self.owner.adapter().is_some_and(Adapter::reads_title))
    }

    /// Whether a dialog waits for the user, also if its badge is hidden.
    pub fn is_asking(&self) -> bool {
        self.session.is_asking(system::moment())
    }

    /// On the wall clock, to compare with the times in a transcript.
    pub fn turn_times(&self) -> TurnTimes<Millis> {
        self.session.times().on_wall_clock(system::clock())
    }

    /// An empty feed for the next [`Self::step`].
    pub(super) fn feed(&self) -> Feed {
        Feed::new(system::moment(), system::clock(), self.trace.is_some())
    }

    /// Runs the reducer, and notes what follows from a change of its verdict.
    pub(super) fn step(&mut self, mut feed: Feed) {
        let before = self.verdict;
        if let Role::Relayed(relayed) = &mut self.owner.role {
            relayed.notice_looks(&feed.inputs, before);
        }
        let verdict = self.session.step(std::mem::take(&mut feed.inputs), feed.now);
        self.verdict = self.relayed().map_or(verdict, |relayed| relayed.amend(verdict));
        let has_new_badge = self.badge() != before.badge();
        if has_new_badge {
            self.since = feed.clock.wall_time(feed.now);
            feed.log("badge", || self.badge().map_or("none", Badge::name));
        }
        if has_new_badge || self.verdict.unseen_answer != before.unseen_answer {
            self.notify_due = self.badge().map(|_| feed.now + self.notify_delay());
        }
        if self.verdict.reason == Reason::Snoozed {
            self.notified_answer = None;
        }
        if let Some((path, lines)) =
            self.trace.as_ref().zip(feed.trace).filter(|(_, lines)| !lines.is_empty())
        {
            let file = File::options().append(true).create(true).mode(0o600).open(path);
            let _ = file.and_then(|mut file| file.write_all(lines.as_bytes()));
        }
    }

    /// Clears [`Self::notify_due`], and returns the states that the notification could be about, best first.
    pub(super) fn take_notification(&mut self) -> Vec<Badge> {
        let Verdict { reason, unseen_answer, awaits_look, .. } = self.verdict;
        let is_new_answer = unseen_answer.is_some() && unseen_answer != self.notified_answer;
        self.notify_due = None;
        self.notified_answer = unseen_answer.or(self.notified_answer);
        let is_told_as_it_is = |badge: &Badge| match badge {
            Badge::Done => false,
            Badge::Error => awaits_look,
            _ => true,
        };
        let answer = (is_new_answer && reason != Reason::MarkedUnread).then_some(Badge::Done);
        answer.into_iter().chain(self.badge().filter(is_told_as_it_is)).collect()
    }

    /// Its part in what its pane shows.
    pub(super) fn pane_state(&self) -> PaneState {
        if self.is_over() {
            return PaneState::default();
        }
        PaneState { badge: self.badge(), awaits_look: self.verdict.awaits_look }
    }

    /// Whether a tmux further out would be told the same of both.
    pub(super) fn shows_the_same(&self, other: &Self) -> bool {
        let shown = |it: &Self| (it.verdict, it.since, it.has_left, it.facts());
        shown(self) == shown(other) && self.relayed() == other.relayed()
    }

    /// Whether it is only waiting to be removed.
    pub(super) fn is_over(&self) -> bool {
        self.has_left
            || (self.owner.role == Role::Scripts && self.badge().is_none() && self.verdict.deadline.is_none())
    }

    pub(super) fn facts(&self) -> Facts {
        let is_away = self.is_suspended || self.session.activity() == Some(Activity::Parked);
        let claim = match &self.owner.role {
            Role::Agent { mode: Mode::Headless, .. } => Claim::Headless,
            Role::Agent { .. } if is_away => Claim::Away,
            Role::Agent { .. } | Role::Relayed(_) => Claim::Interactive,
            Role::Job => Claim::Job,
            Role::Scripts => Claim::Scripts,
        };
        let (attached_in, is_attached_elsewhere) = (self.attached_in.clone(), self.is_attached_elsewhere);
        Facts { claim, runs_in: self.pane, attached_in, is_attached_elsewhere }
    }
}

/// Sessions that report through a terminal.
impl Record {
    /// Such as `claude`. `None` for a job or a script.
    pub fn agent_name(&self) -> Option<&str> {
        match self.relayed() {
            Some(relayed) => relayed.report.agent.as_deref(),
            None => Some(self.owner.adapter()?.agent_name()),
        }
    }

    /// The name to show to people.
    pub fn display_name(&self) -> Option<&str> {
        match self.relayed() {
            Some(_) => agent::display_name_of(self.agent_name()?),
            None => Some(self.owner.adapter()?.display_name()),
        }
    }

    /// `None` for a session that we follow ourselves.
    pub fn host(&self) -> Option<&str> {
        Some(&self.relayed()?.report.host)
    }

    pub(super) fn relayed(&self) -> Option<&Relayed> {
        match &self.owner.role {
            Role::Relayed(relayed) => Some(relayed),
            _ => None,
        }
    }

    pub(super) fn hops(&self) -> u32 {
        self.relayed().map_or(0, |relayed| relayed.report.hops)
    }

    pub(super) fn take_report(&mut self, report: Report, feed: &mut Feed) {
        let Role::Relayed(relayed) = &mut self.owner.role else { return };
        // The badge may be the same as before, if what came in between was too brief to be read.
        if relayed.take(report, feed) {
            self.since = feed.clock.wall_time(feed.now);
            self.notify_due = Some(feed.now + self.notify_delay());
        }
    }

    /// Each inner tmux gets the time to notify first, and to report that it has.
    fn notify_delay(&self) -> Duration {
        NOTIFY_DELAY * (1 + self.hops())
    }
}
