//! The watcher's life: sleep, do the tasks that are due, and leave when there is nothing left to watch.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::time::Duration;

use anyhow::Result;

use super::notification::Notify;
use super::state::{Listening, RETRY_INTERVAL, Task, Watcher};
use crate::badge::failures::note_failures;
use crate::badge::registry::Registry;
use crate::badge::relay::Outlet;
use crate::badge::wake_pipe::{Inbox, Message};
use crate::system::process::{self, Process};
use crate::system::{self, Poller};
use crate::tmux::{plugin, titles};

/// The agent waits for the hook that has woken us, so that hook gets this long to end before we compete for its core.
const HOOK_EXIT: Duration = Duration::from_millis(2);

/// Standard input is the watcher's end of its pipe. For a terminal's records, standard output is that terminal.
pub fn run(registry: Registry, notify: Notify) -> Result<()> {
    let _ = nix::unistd::setsid();
    std::env::set_current_dir("/")?;
    system::raise_open_file_limit();
    if let Some(folder) = registry.folder() {
        note_failures(folder, "the watcher".into());
    }
    let mut watcher = Watcher {
        server: Process::find(registry.server_pid).filter(|_| registry.can_see_server()),
        registry,
        inbox: Inbox(File::from(io::stdin().as_fd().try_clone_to_owned()?)),
        poller: Poller::default(),
        timers: BTreeMap::new(),
        sessions: HashMap::new(),
        namespace: process::pid_namespace(),
        config_dirs: HashSet::new(),
        ignored: Vec::new(),
        starting: HashMap::new(),
        inherited: HashSet::new(),
        listening: Listening::default(),
        outlets: HashMap::new(),
        notify,
        programs: Vec::new(),
    };
    if watcher.registry.is_terminal {
        watcher.outlets.insert(0, Outlet::new(io::stdout().as_fd().try_clone_to_owned()?.into()));
    }
    watcher.take_over_from_predecessors();
    watcher.find_config_dirs();
    for task in [Task::CheckSurroundings, Task::Rescan, Task::InstallHooks, Task::Discover, Task::VerifyAll] {
        watcher.schedule(task, Duration::ZERO);
    }
    while watcher.take_messages() && watcher.do_due_tasks()? && watcher.is_needed()? {
        watcher.sleep();
    }
    Ok(())
}

impl Watcher {
    /// False if it is told to leave.
    fn take_messages(&mut self) -> bool {
        for message in self.inbox.messages() {
            match message {
                Message::Changed(id) => self.schedule(Task::Follow(id), HOOK_EXIT),
                Message::Variable(id, name, value) => {
                    self.sessions.entry(id).or_default().variables.insert(name, value);
                    self.schedule(Task::Follow(id), HOOK_EXIT);
                }
                Message::ForgetVariables(id) => {
                    self.sessions.get_mut(&id).into_iter().for_each(|followed| followed.variables.clear());
                }
                Message::Rescan => {
                    self.schedule(Task::Rescan, Duration::ZERO);
                    self.schedule(Task::InstallHooks, Duration::ZERO);
                }
                Message::ConfigDir(folder) => {
                    if self.config_dirs.insert(folder) {
                        self.schedule(Task::Discover, Duration::ZERO);
                    }
                }
                Message::Leave => {
                    let _ = self.registry.close_inbox(&self.inbox);
                    return false;
                }
            }
        }
        true
    }

    /// They are done in the order of [`Task`]. False if the watcher has to leave.
    fn do_due_tasks(&mut self) -> Result<bool> {
        let now = system::moment();
        let due: Vec<Task> =
            self.timers.iter().filter(|(_, due)| **due <= now).map(|(task, _)| *task).collect();
        for task in due {
            self.timers.remove(&task);
            let done = match task {
                Task::CheckSurroundings if !self.check_surroundings() => return Ok(false),
                Task::Rebuild if !self.rebuild()? => return Ok(false),
                Task::CheckSurroundings | Task::Rebuild => Ok(()),
                Task::Rescan => self.rescan(),
                Task::InstallHooks => self.install_hooks(),
                Task::Listen => self.listen(),
                Task::ReadPanes => self.read_panes(),
                Task::Follow(id) => self.follow(id),
                Task::NoticeKeys(id) => self.notice_keys(id),
                Task::Discover => self.discover(),
                Task::MatchViewers => self.match_viewers(),
                Task::Forward => self.forward(),
                Task::Verify(pane) => self.verify(Some(pane)),
                Task::VerifyAll => self.verify(None),
                Task::Reap => self.reap(),
                Task::ReleaseClaim(id) => self.release_claim(id),
            };
            if let Err(error) = done {
                self.take_failure(task, &error);
            }
        }
        Ok(true)
    }

    /// A tmux that does not answer may yet do so. Any other failure would only come again.
    fn take_failure(&mut self, task: Task, error: &anyhow::Error) {
        if self.registry.server.socket().exists() {
            self.registry.note_error(error);
        }
        if crate::tmux::is_timeout(error) {
            self.schedule(task, RETRY_INTERVAL);
            self.schedule(Task::VerifyAll, RETRY_INTERVAL);
        }
    }

    /// Where the plugin is loaded it stays, to notice the next session. Elsewhere it leaves with the last one.
    fn is_needed(&mut self) -> Result<bool> {
        if !self.sessions.is_empty() || !self.timers.is_empty() {
            return Ok(true);
        }
        let is_loaded = || !matches!(plugin::loaded_binary(&self.registry.server), Ok(None));
        if self.server.is_some() && is_loaded() {
            return Ok(true);
        }
        if self.server.is_some() {
            let _ = titles::remove_hooks(&self.registry.server);
        }
        self.registry.close_inbox(&self.inbox)?;
        // A hook may have stored a record, and found us still here.
        self.rescan()?;
        Ok(!self.timers.is_empty() && self.rebuild()?)
    }

    fn sleep(&mut self) {
        let timeout = self.timers.values().min().map(|due| system::moment().until(*due));
        let listener = self.listening.listener.as_ref().map(AsFd::as_fd);
        let inputs: Vec<_> = listener.into_iter().chain([self.inbox.0.as_fd()]).collect();
        for task in self.poller.wait(&inputs, timeout) {
            self.schedule(task, Duration::ZERO);
        }
        self.check_listener();
    }
}
