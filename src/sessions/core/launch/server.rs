//! A server that is ready for new windows: running, current, and showing badges.

use std::fs::DirBuilder;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::Path;
use std::{env, thread, time::Duration};

use anyhow::{Context, Result, ensure};

use super::environment;
use super::spec::LaunchSpec;
use crate::badge::{self, Pane};
use crate::sessions::core::config;
use crate::system::{self, spawn::Environment};
use crate::tmux::workspace::Mark;
use crate::tmux::workspace::isolated;
use crate::tmux::workspace::windows::Destination;
use crate::tmux::{PaneId, Server, plugin};

pub struct PreparedServer {
    pub server: Server,
    pub server_pid: u32,
    /// Whether we started the server, and so may configure it.
    pub is_ours: bool,
}

impl PreparedServer {
    /// Runs `work` while no other `claude-sessions` changes the server.
    pub fn with<T>(server: &Server, mut work: impl FnMut(&Self) -> Result<T>) -> Result<T> {
        make_socket_folder(server.socket().parent().unwrap_or(Path::new("/")))?;
        let _lock = config::lock(&badge::folder(server)?.join("start.lock"))?;
        let mut attempt = || {
            let prepared = Self::prepare(server)?;
            let outcome = work(&prepared);
            if prepared.is_ours {
                let _ = isolated::let_exit(server);
            }
            outcome
        };
        attempt().or_else(|error| {
            // The server may have been on its way out, after its last session.
            thread::sleep(Duration::from_millis(50));
            if server.pid().is_ok() { Err(error) } else { attempt() }
        })
    }

    /// Brings a server that runs up to this build. The user's own is never configured.
    pub fn upgrade(server: &Server) -> Result<bool> {
        let Some(found) = isolated::build(server)? else { return Ok(false) };
        let program = env::current_exe()?;
        let file = program.metadata()?;
        let build =
            format!("{} {}.{} {}", env!("CARGO_PKG_VERSION"), file.mtime(), file.mtime_nsec(), file.ino());
        if found != build {
            isolated::configure(server, &build)?;
            plugin::load(server, &system::status_binary()?, Some(&env::current_exe()?))?;
        }
        Ok(true)
    }

    fn prepare(server: &Server) -> Result<Self> {
        if std::os::unix::net::UnixStream::connect(server.socket()).is_err() {
            isolated::start(server, &environment::inheritable())?;
        }
        let is_ours = Self::upgrade(server)?;
        if plugin::loaded_binary(server)?.is_none() {
            plugin::load(server, &system::status_binary()?, Some(&env::current_exe()?))?;
        }
        Ok(Self { server: server.clone(), server_pid: server.pid()?, is_ours })
    }

    /// In the user's server, their current session. Otherwise each project has one.
    pub fn destination(&self, folder: &str) -> Destination {
        let current = if self.is_ours { None } else { Destination::current(&self.server) };
        current.unwrap_or_else(|| Destination::project(&self.server, folder))
    }

    pub fn open(&self, destination: &Destination, name: &str, spec: &LaunchSpec) -> Result<Pane> {
        let environment = spec.caller_environment()?;
        let file = spec.write(&self.server)?;
        let id = destination.open(&self.server, name, &spec.folder, &file.command)?;
        file.keep()?;
        // Claude may have ended already, which is for the caller to report.
        let _ = Mark::Folder.set(&self.server, id, &spec.folder);
        self.give_environment(destination, id, &environment);
        Ok(self.pane(id))
    }

    /// Moves a spare that was started from this spec to its destination.
    pub fn adopt(&self, destination: &Destination, spare: PaneId, spec: &LaunchSpec) -> Result<Pane> {
        destination.adopt(&self.server, spare, &spec.folder)?;
        self.give_environment(destination, spare, &spec.inherited);
        Ok(self.pane(spare))
    }

    pub fn pane(&self, id: PaneId) -> Pane {
        Pane { server: self.server.clone(), server_pid: self.server_pid, id }
    }

    /// Keys and new panes in a project's session must not get another project's variables.
    fn give_environment(&self, destination: &Destination, id: PaneId, environment: &Environment) {
        if self.is_ours && matches!(destination, Destination::New { project: Some(_), .. }) {
            let _ = isolated::set_environment(&self.server, id, environment);
        }
    }
}

/// tmux makes and checks this folder only for a socket that is given by name.
fn make_socket_folder(folder: &Path) -> Result<()> {
    let created = DirBuilder::new().recursive(true).mode(0o700).create(folder);
    let found = created.and_then(|()| folder.metadata());
    let owner = found.with_context(|| format!("cannot make {}", folder.display()))?.uid();
    ensure!(
        owner == 0 || owner == nix::unistd::geteuid().as_raw(),
        "{} belongs to another user",
        folder.display()
    );
    Ok(())
}
