//! Finds the live sessions: first in the badge's records, then the Claudes that have none, then the Ralph loops.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::claude_process::ClaudeProcess;
use crate::agent::claude::{self, discovery, history};
use crate::badge::{self, Pane, Record, Role, Window};
use crate::sessions::core::ralph::{self, RunningLoop};
use crate::sessions::core::session::{Kind, Session, State};
use crate::sessions::core::variables::HOST;
use crate::sessions::core::{accounts, servers};
use crate::state::Badge;
use crate::system::process::{self, ProcessInfo, lineage};
use crate::tmux::states::SPARES;
use crate::tmux::workspace::{Mark, PaneInfo, Place};
use crate::tmux::{PaneId, Server, TmuxVariable};

#[derive(Default)]
pub struct Search {
    sessions: Vec<Session>,
    /// The processes that have a record, whatever their agent, and the Claudes that were found without one.
    seen: HashSet<u32>,
    /// The commands that show their own progress, as a Ralph loop does, by their process id.
    jobs: HashMap<u32, (Record, Option<Window>)>,
    servers: Vec<SearchedServer>,
}

struct SearchedServer {
    server: Server,
    /// The panes that show an agent or a job, and so cannot be showing a process that has no record.
    taken: HashSet<PaneId>,
    /// Listed when they are first needed.
    panes: Option<Vec<PaneInfo>>,
}

impl Search {
    /// Servers other than these are found through the Claudes that run in them.
    pub fn run(servers: &[Server]) -> Vec<Session> {
        let mut search = Self::default();
        for server in servers {
            search.add_server(server);
        }
        for config_dir in accounts::config_dirs() {
            search.add_unrecorded(&config_dir);
        }
        for position in 0..search.servers.len() {
            search.add_held_up(position);
        }
        for running in ralph::running() {
            search.add_loop(running);
        }
        search.sessions
    }

    /// Adds the sessions in a server's records unless that has been done, and returns the server's position.
    fn add_server(&mut self, server: &Server) -> usize {
        if let Some(position) = self.servers.iter().position(|it| servers::is_same(&it.server, server)) {
            return position;
        }
        let mut taken = HashSet::new();
        for entry in badge::list(server).unwrap_or_default() {
            let Some(record) = entry.record.filter(|record| record.owner.role != Role::Scripts) else {
                continue;
            };
            if record.owner.has_ended() {
                continue;
            }
            taken.extend(entry.window.as_ref().map(|window| window.pane.id));
            let process = record.owner.process;
            if record.owner.role == Role::Job {
                self.jobs.insert(process.pid, (record, entry.window));
                continue;
            }
            let is_new = self.seen.insert(process.pid);
            let window = entry.window.map(pane_and_place);
            let Some(session) = ClaudeProcess::recorded(record).and_then(|it| it.into_session(window)) else {
                continue;
            };
            // Every server has a record of a background session, and any number of panes can show it.
            match self.sessions.iter_mut().find(|known| !is_new && known.process == session.process) {
                Some(known) if known.pane.is_none() => *known = session,
                Some(_) => {}
                None => self.sessions.push(session),
            }
        }
        self.servers.push(SearchedServer { server: server.clone(), taken, panes: None });
        self.servers.len() - 1
    }

    fn add_unrecorded(&mut self, config_dir: &Path) {
        let mut sightings = discovery::sightings(config_dir, |pid| self.seen.contains(&pid));
        sightings.sort_by_key(|sighting| sighting.process.pid);
        let claudes: HashSet<u32> = sightings.iter().map(|sighting| sighting.process.pid).collect();
        for sighting in sightings {
            let pid = sighting.process.pid;
            let chain: Vec<ProcessInfo> = lineage(pid).collect();
            let environment = process::environment(pid);
            let server = self.server_above(&chain, &environment);
            if !self.seen.insert(pid) {
                continue;
            }
            let Some(claude) = ClaudeProcess::unrecorded(sighting.process, sighting.config_dir) else {
                continue;
            };
            let window = match claude.kind() {
                Kind::Headless => {
                    let mut ancestors = chain.iter().skip(1).map(|ancestor| ancestor.process.pid);
                    let is_tool_call =
                        ancestors.any(|pid| claudes.contains(&pid) || self.seen.contains(&pid));
                    if is_tool_call && !ClaudeProcess::is_from_remote_control(&environment) {
                        continue;
                    }
                    None
                }
                // We started it, as a spare for example, and its pane has just been closed.
                Kind::Interactive if server.is_none() && process::variable(&environment, HOST).is_some() => {
                    continue;
                }
                Kind::Interactive => server.and_then(|(position, pid)| self.free_pane(position, pid, &chain)),
                _ => None,
            };
            self.sessions.extend(claude.into_session(window));
        }
    }

    /// Older versions of Claude Code leave no file for the watcher to find while their first dialog is open.
    /// In a pane that we have opened, the screen tells.
    fn add_held_up(&mut self, position: usize) {
        let SearchedServer { server, taken, .. } = &self.servers[position];
        let held_up = |id: PaneId| {
            let info = server.pane(id).ok().filter(|info| !info.has_failed())?;
            if info.place.session == SPARES {
                return None;
            }
            server.text_of(id).ok().filter(|screen| discovery::shows_first_dialog(screen))?;
            let below = process::descendants(info.pid);
            if below.iter().any(|pid| self.seen.contains(pid)) {
                return None;
            }
            let is_hosts_child = |child: &ProcessInfo| {
                let environment = process::environment(child.process.pid);
                process::variable(&environment, HOST).is_some()
                    && child.parent == Some(info.pid)
                    && !ClaudeProcess::is_from_remote_control(&environment)
            };
            let process = below.into_iter().filter_map(process::info).find(is_hosts_child)?.process;
            let pane = Pane::find(server, &id.to_string()).ok()?;
            let cwd = info.mark(Mark::Folder)?.into();
            let mut session = ClaudeProcess::starting(process, cwd).into_session(Some((pane, info.place)))?;
            session.state = State::Badge(Badge::Question);
            session.urgency = None;
            Some(session)
        };
        let ours = server.panes_with(Mark::Folder).into_iter().filter(|id| !taken.contains(id));
        let sessions: Vec<Session> = ours.filter_map(held_up).collect();
        self.sessions.extend(sessions);
    }

    /// A loop stands for the Claude of each of its rounds, and is there between rounds too.
    fn add_loop(&mut self, running: RunningLoop) {
        let pid = running.process.pid;
        let is_round = |session: &Session| {
            let mut ancestors = session.pid().into_iter().flat_map(lineage);
            session.kind == Kind::Headless && ancestors.any(|ancestor| ancestor.process.pid == pid)
        };
        self.sessions.retain(|session| !is_round(session));
        let environment = process::environment(pid);
        let chain: Vec<ProcessInfo> = lineage(pid).collect();
        self.server_above(&chain, &environment);
        let (record, window) = self.jobs.remove(&pid).unzip();
        let (pane, place) = window.flatten().map(pane_and_place).unzip();

        let config_dir = discovery::config_dir_of(&environment).unwrap_or_else(claude::config_dir);
        let id = running.session_id.unwrap_or_else(|| Session::placeholder_id(pid));
        let transcripts = history::project_dir_in(&history::projects_dir_in(&config_dir), &running.project);
        let file_name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.sessions.push(Session {
            name: Some(format!("ralph-{}", file_name(&running.project))),
            title: file_name(&running.file),
            transcript: transcripts.join(format!("{id}.jsonl")),
            id,
            cwd: running.project,
            state: State::Badge(record.as_ref().and_then(Record::badge).unwrap_or(Badge::Running)),
            since: record.map_or(running.process.started * 1000, |record| record.since),
            process: Some(running.process),
            pane,
            place,
            kind: Kind::Ralph,
            config_dir: Some(config_dir),
            ..Session::default()
        });
    }

    /// The position and process id of the tmux server that a process descends from. Its sessions are added.
    fn server_above(&mut self, chain: &[ProcessInfo], environment: &[String]) -> Option<(usize, u32)> {
        let variable = TmuxVariable::parse(process::variable(environment, TmuxVariable::NAME)?)?;
        // An editor that was started from a pane hands that variable on to its own terminals.
        let server = chain.iter().find(|ancestor| Some(ancestor.process.pid) == variable.server_pid)?;
        Some((self.add_server(&Server::at(variable.socket)), server.process.pid))
    }

    /// The pane that a process without a record runs in, unless it shows something else.
    fn free_pane(
        &mut self,
        position: usize,
        server_pid: u32,
        chain: &[ProcessInfo],
    ) -> Option<(Pane, Place)> {
        let SearchedServer { server, taken, panes } = &mut self.servers[position];
        let is_above = |pane: &&PaneInfo| chain.iter().any(|ancestor| ancestor.process.pid == pane.pid);
        let pane = panes.get_or_insert_with(|| server.running_panes()).iter().find(is_above)?;
        if taken.contains(&pane.id) {
            return None;
        }
        Some((Pane { server: server.clone(), server_pid, id: pane.id }, pane.place.clone()))
    }
}

fn pane_and_place(window: Window) -> (Pane, Place) {
    (
        window.pane,
        Place { session: window.tmux_session, window_index: window.index, window_name: window.name },
    )
}
