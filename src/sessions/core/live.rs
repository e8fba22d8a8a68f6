//! The Claude Code sessions that are running now, however they were started.

use std::collections::HashSet;
use std::path::PathBuf;

use super::session::{Kind, Session, State, is_same_pane};
use super::variables::{self, OPTIONS, PANEL, REMOTE, ROLE};
use super::{project, servers};
use crate::agent::claude::flags;
use crate::agent::claude::history::{self, Summary};
use crate::agent::claude::status_file::{self, StatusFile};
use crate::agent::{Adapter, Conversation};
use crate::badge::{self, Entry, Pane, Record, SPARES};
use crate::state::{self, Activity, Badge, Status};
use crate::system;
use crate::system::process::{Process, lineage};
use crate::tmux::Server;
use crate::tmux::workspace::Place;

/// Claude Code sets this to `bridge` in the sessions that `claude rc` starts.
const ENVIRONMENT_KIND: &str = "CLAUDE_CODE_ENVIRONMENT_KIND";

struct Found {
    process: Process,
    file: StatusFile,
    seat: Option<(Pane, Place)>,
    record: Option<Record>,
    is_bridged: bool,
}

/// Those in the known servers first, in tmux's order. A server that does not answer adds none.
pub fn list() -> Vec<Session> {
    let is_in_scope = |found: &Found| servers::is_in_scope(found.seat.as_ref().map(|(pane, _)| &pane.server));
    search(&servers::known()).filter(is_in_scope).filter_map(Found::into_session).collect()
}

/// Also those that `--isolated` leaves out of [`list`].
pub fn everywhere() -> Vec<Session> {
    search(&servers::known()).filter_map(Found::into_session).collect()
}

pub fn on_server(server: &Server) -> Vec<Session> {
    let is_there =
        |found: &Found| found.seat.as_ref().is_some_and(|(pane, _)| servers::is_same(&pane.server, server));
    search(std::slice::from_ref(server)).filter(is_there).filter_map(Found::into_session).collect()
}

pub fn watch_paths_on(server: &Server) -> Vec<PathBuf> {
    badge::folder(server).into_iter().chain([status_file::folder()]).collect()
}

pub fn in_pane(pane: &Pane) -> Option<Session> {
    let recorded = || {
        let record = pane.record()?;
        Found::recorded(pane.clone(), pane.server.pane(pane.id).ok()?.place, record).filter(Found::is_listed)
    };
    let is_there = |found: &Found| found.seat.as_ref().is_some_and(|(seat, _)| is_same_pane(seat, pane));
    recorded().or_else(|| search(std::slice::from_ref(&pane.server)).find(is_there))?.into_session()
}

fn search(servers: &[Server]) -> impl Iterator<Item = Found> + use<> {
    let entries = servers.iter().flat_map(|server| badge::list(server).unwrap_or_default());
    let mut found: Vec<Found> = entries.filter_map(Found::in_pane).collect();
    let recorded: HashSet<u32> = found.iter().map(|found| found.process.pid).collect();
    let registered = status_file::pids();
    let others = registered.iter().filter(|pid| !recorded.contains(pid));
    found.extend(others.filter_map(|&pid| Found::elsewhere(pid, &registered)));
    found.into_iter().filter(Found::is_listed)
}

/// The folders and files of which one changes whenever [`list`] would, titles aside. Ask again after each change.
pub fn watch_paths() -> Vec<PathBuf> {
    let records_or_socket = |server: Server| match server.socket().exists() {
        true => badge::folder(&server).ok(),
        false => Some(server.socket().to_owned()),
    };
    servers::known().into_iter().filter_map(records_or_socket).chain([status_file::folder()]).collect()
}

impl Found {
    fn in_pane(entry: Entry) -> Option<Self> {
        let window = entry.window?;
        let place =
            Place { session: window.tmux_session, window_index: window.index, window_name: window.name };
        Self::recorded(window.pane, place, entry.record?)
    }

    fn recorded(pane: Pane, place: Place, record: Record) -> Option<Self> {
        let process = Some(record.owner.process).filter(|_| !record.owner.has_ended())?;
        let Adapter::Claude(adapter) = record.owner.adapter()?;
        Some(Self {
            process,
            file: adapter.status_file(process).unwrap_or_default(),
            seat: Some((pane, place)),
            record: Some(record),
            is_bridged: false,
        })
    }

    /// A Claude that runs without our hooks, outside tmux, or in a server that we did not know of.
    fn elsewhere(pid: u32, registered: &[u32]) -> Option<Self> {
        let chain: Vec<Process> = lineage(pid).map(|ancestor| ancestor.process).collect();
        let (&process, ancestors) = chain.split_first()?;
        let file = StatusFile::read(&status_file::path(pid), process)?;
        let variables = variables::of_process(pid, &["TMUX", "TMUX_PANE", ENVIRONMENT_KIND, ROLE, OPTIONS]);
        let has = |name, value| variables.get(name).is_some_and(|found| found == value);
        let is_bridged = has(ENVIRONMENT_KIND, "bridge") || has(ROLE, REMOTE);
        let kind = kind_of(&file);
        let is_tool_call = kind == Kind::Headless && ancestors.iter().any(|it| registered.contains(&it.pid));
        let tmux: Vec<&str> = variables.get("TMUX").map_or(Vec::new(), |tmux| tmux.rsplitn(3, ',').collect());
        let is_under_tmux = ancestors.iter().any(|it| tmux.get(1) == Some(&it.pid.to_string().as_str()));
        // One of ours, such as a spare, whose pane has been closed.
        let is_leaving = kind == Kind::Interactive && variables.contains_key(OPTIONS) && !is_under_tmux;
        if (is_tool_call && !is_bridged) || is_leaving || has(ROLE, PANEL) {
            return None;
        }
        let seat = || {
            let server = Server::at(tmux.get(2)?);
            let pane = Pane::find(&server, variables.get("TMUX_PANE")?).ok()?;
            let row = server.pane(pane.id).ok()?;
            // An editor that was started from a pane hands those variables to its own terminals.
            chain.iter().any(|process| process.pid == row.pid).then_some((pane, row.place))
        };
        let seat = seat().filter(|(pane, _)| {
            match pane.record().filter(|it| it.owner.role != badge::Role::Scripts) {
                Some(record) => record.owner.process.pid == pid,
                None => kind == Kind::Interactive,
            }
        });
        let record =
            seat.as_ref().and_then(|(pane, _)| pane.record()).filter(|it| it.owner.process.pid == pid);
        Some(Self { process, file, seat, record, is_bridged })
    }

    fn is_listed(&self) -> bool {
        // Its conversation has moved to a background process, which is listed in its place.
        let is_parked = self.file.status().is_some_and(|status| status.activity == Activity::Parked);
        let is_spare = self.file.spare == Some(true)
            || self.seat.as_ref().is_some_and(|(_, place)| place.session == SPARES);
        !is_parked && !is_spare
    }

    fn into_session(self) -> Option<Session> {
        let (kind, status) = (kind_of(&self.file), self.file.status());
        let Self { process, file, seat, record, is_bridged } = self;
        let (badge, since) = match &record {
            Some(record) => (record.badge(), record.since),
            None => (badge_of(status), status.map_or(process.started * 1000, |status| status.stamp)),
        };
        let Conversation { id, cwd, transcript } =
            record.map(|record| record.conversation).unwrap_or_default();
        // A record's folder follows Claude's `cd`.
        let (id, cwd) = (id.or(file.session_id)?, file.cwd.or(cwd)?);
        let transcript = transcript.unwrap_or_else(|| history::project_dir(&cwd).join(format!("{id}.jsonl")));
        // Older versions of Claude Code leave the name out.
        let name =
            file.name.or_else(|| flags::name(&system::process::arguments(process.pid)).map(String::from));
        let name = name.unwrap_or_else(|| cwd.file_name().unwrap_or_default().to_string_lossy().into());
        let title = Summary::read(&transcript).ok().map(|summary| summary.title);
        let (pane, place) = seat.unzip();
        Some(Session {
            title: title.filter(|title| !title.is_empty()).unwrap_or_else(|| name.clone()),
            id,
            name: Some(name),
            branch: project::branch_of(&cwd),
            cwd,
            process: Some(process),
            state: State::live(badge),
            since,
            transcript,
            pane,
            place,
            kind,
            config_dir: None,
            is_remote: is_bridged || file.bridge_session_id.is_some(),
        })
    }
}

/// What the reducer makes of a status alone, once it has stood for a while.
fn badge_of(status: Option<Status>) -> Option<Badge> {
    let read_long_ago = state::Input::Event(state::Moment(0), state::Event::Status(status));
    state::Session::default().step([read_long_ago], system::moment()).badge()
}

fn kind_of(file: &StatusFile) -> Kind {
    match (&file.job_id, file.kind.as_deref(), file.entrypoint.as_deref()) {
        (Some(job), Some("bg"), _) => Kind::Background { job: job.clone() },
        (.., Some(entrypoint)) if entrypoint.starts_with("sdk") => Kind::Headless,
        _ => Kind::Interactive,
    }
}
