//! `wait`: sleeps until a session's record says that it has one of some states.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::badge::placement::Place;
use crate::badge::{self, Pane, Record, Registry, Role};
use crate::exit;
use crate::state::{Badge, Millis, Moment};
use crate::system::Sleeper;
use crate::system::process::Process;
use crate::tmux::{Server, states};

/// How often to look when the kernel refuses to watch the records.
const POLL_INTERVAL: Millis = 40;

#[derive(clap::Args)]
#[command(
    after_help = "Prints the state and exits 0 when it is reached, 124 on timeout, and 3 if the agent or the pane goes away."
)]
pub struct Options {
    /// The states to wait for; `idle` is no badge
    #[arg(long = "for", value_name = "STATE,...", value_delimiter = ',', value_parser = parse_state)]
    #[arg(default_value = "question,error,plan,done")]
    states: Vec<State>,
    /// Wait for any session of the server, and print its target after its state
    #[arg(long, conflicts_with = "target")]
    pub any: bool,
    /// Ignore the state that a session has now
    #[arg(long)]
    next: bool,
    /// Give up after this long
    #[arg(long, value_name = "SECONDS", value_parser = exit::parse_timeout)]
    timeout: Option<Duration>,
}

/// A badge, or none.
#[derive(Clone, Copy, PartialEq)]
struct State(Option<Badge>);

/// A session's state at one reading. `since` tells it from an earlier time in the same state.
#[derive(PartialEq)]
struct Snapshot {
    owner: Option<Process>,
    badge: Option<Badge>,
    since: Option<Millis>,
    unseen_answer: Option<Moment>,
}

fn parse_state(name: &str) -> Result<State, String> {
    match name.trim() {
        "idle" | "none" => Ok(State(None)),
        name => name.parse().map(|badge| State(Some(badge))).map_err(|error| error + ", idle"),
    }
}

pub fn for_pane(pane: &Pane, options: &Options) -> Result<u8> {
    let registry = pane.registry();
    let Some(first_process) = states::pane(&pane.server, pane.id)?.and_then(|it| Process::find(it.pid))
    else {
        return gone();
    };
    let mut waiter = Waiter::new(&registry, options)?;
    let mut has_had_owner = false;
    loop {
        waiter.watch(Some(Place::Pane(pane.id)));
        let mut records = pane.records();
        // Their watcher would tell us of their end, but may be killed along with them.
        records.retain(|record| !record.owner.has_ended());
        let mut snapshots: Vec<Snapshot> = records.iter().map(Snapshot::of).collect();
        let owners: Vec<&Record> =
            records.iter().filter(|record| record.owner.role != Role::Scripts).collect();
        has_had_owner |= !owners.is_empty();
        if !first_process.is_alive() || (has_had_owner && records.is_empty()) {
            return gone();
        }
        if records.is_empty() {
            snapshots.push(Snapshot { owner: None, badge: pane.badge()?, since: None, unseen_answer: None });
        }
        if let Some((_, state)) = waiter.reached(snapshots) {
            writeln!(io::stdout(), "{state}")?;
            return Ok(0);
        }
        let visible = owners.iter().map(|record| record.owner.process).filter(|process| process.is_alive());
        if !waiter
            .sleep(Some(Place::Pane(pane.id)), visible.chain([first_process]).map(|it| it.pid).collect())
        {
            return Ok(exit::TIMED_OUT);
        }
    }
}

pub fn for_any(server: &Server, options: &Options) -> Result<u8> {
    let registry = Registry::new(server, server.pid()?);
    let mut waiter = Waiter::new(&registry, options)?;
    loop {
        waiter.watch(None);
        let Ok(entries) = badge::by_urgency(server) else { return gone() };
        let with_records: Vec<_> =
            entries.iter().filter_map(|entry| Some((entry, entry.record.as_ref()?))).collect();
        if let Some((position, state)) =
            waiter.reached(with_records.iter().map(|it| Snapshot::of(it.1)).collect())
        {
            writeln!(io::stdout(), "{state} {}", with_records[position].0.target())?;
            return Ok(0);
        }
        if !waiter.sleep(None, Process::find(registry.server_pid).iter().map(|server| server.pid).collect()) {
            return Ok(exit::TIMED_OUT);
        }
    }
}

struct Waiter<'a> {
    registry: &'a Registry,
    options: &'a Options,
    deadline: Option<Instant>,
    sleeper: Sleeper,
    watched_files: usize,
    must_poll: bool,
    /// What `--next` ignores.
    at_start: Option<Vec<Snapshot>>,
}

impl<'a> Waiter<'a> {
    fn new(registry: &'a Registry, options: &'a Options) -> Result<Self> {
        badge::folder(&registry.server)?;
        registry.ensure_watcher()?;
        let deadline = options.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let sleeper = Sleeper::new(&[]);
        Ok(Self { registry, options, deadline, sleeper, watched_files: 0, must_poll: false, at_start: None })
    }

    fn watch(&mut self, place: Option<Place>) {
        let files = self.registry.files(place);
        self.watched_files = files.len();
        self.must_poll = files.iter().filter(|file| !self.sleeper.watch(file)).count() > 0;
    }

    /// The position of the first that has a state which is waited for, and that state's name.
    fn reached(&mut self, snapshots: Vec<Snapshot>) -> Option<(usize, &'static str)> {
        if self.options.next && self.at_start.is_none() {
            self.at_start = Some(snapshots);
            return None;
        }
        snapshots.iter().enumerate().find_map(|(position, snapshot)| {
            let earlier = || self.at_start.iter().flatten().filter(|earlier| earlier.owner == snapshot.owner);
            let has_new_answer = snapshot.unseen_answer.is_some()
                && earlier().all(|it| it.unseen_answer != snapshot.unseen_answer);
            let has_new_badge =
                earlier().all(|earlier| (earlier.badge, earlier.since) != (snapshot.badge, snapshot.since));
            let answer = has_new_answer.then_some(State(Some(Badge::Done)));
            let mut states = answer.into_iter().chain(has_new_badge.then_some(State(snapshot.badge)));
            let state = states.find(|state| self.options.states.contains(state))?;
            Some((position, Badge::name_or_idle(state.0)))
        })
    }

    /// False when the time is up.
    fn sleep(&mut self, place: Option<Place>, pids: Vec<u32>) -> bool {
        let left = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        if left == Some(Duration::ZERO) {
            return false;
        }
        // A record may have come into being before its folder was watched.
        let must_poll = self.must_poll || self.registry.files(place).len() != self.watched_files;
        let longest = left
            .map(|left| left.as_millis() as Millis + 1)
            .into_iter()
            .chain(must_poll.then_some(POLL_INTERVAL));
        self.sleeper.end_with(&pids);
        self.sleeper.sleep(None, longest.min());
        true
    }
}

impl Snapshot {
    fn of(record: &Record) -> Self {
        let owner = Some(record.owner.process);
        Self {
            owner,
            badge: record.badge(),
            since: Some(record.since),
            unseen_answer: record.verdict.unseen_answer,
        }
    }
}

fn gone() -> Result<u8> {
    eprintln!("claude-status: the agent or its pane has gone");
    Ok(exit::GONE)
}
