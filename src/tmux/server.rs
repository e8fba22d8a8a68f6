//! A tmux server, and running commands on it.

use std::env;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};

use super::pane_id::PaneId;
use super::script::Script;
use super::socket::{Reply, Request};
use super::variable::TmuxVariable;
use crate::system;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone, Debug)]
pub struct Server {
    socket: PathBuf,
    timeout: Duration,
    /// Whether the server has answered over its socket. If it cannot, commands go through the `tmux` program.
    has_answered: Arc<AtomicBool>,
}

impl Server {
    pub fn at(socket: impl Into<PathBuf>) -> Self {
        Self { socket: socket.into(), timeout: DEFAULT_TIMEOUT, has_answered: Arc::default() }
    }

    /// The server of `tmux -L name`.
    pub fn named(name: &str) -> Self {
        let parent = env::var_os("TMUX_TMPDIR").map(PathBuf::from).filter(|folder| folder.is_dir());
        Self::at(
            parent.unwrap_or_else(|| "/tmp".into()).join(format!("tmux-{}/{name}", nix::unistd::getuid())),
        )
    }

    /// The server that this process was started in, and the process id that it had then.
    /// Where `$TMUX` gives no process id, the server is asked for it.
    pub fn surrounding() -> Option<(Self, u32)> {
        let variable = TmuxVariable::of_this_process()?;
        let server = Self::at(variable.socket);
        let pid = variable.server_pid.or_else(|| server.pid().ok())?;
        Some((server, pid))
    }

    /// The server that a plain `tmux` command would reach.
    pub fn current() -> Self {
        TmuxVariable::of_this_process().map_or_else(|| Self::named("default"), |found| Self::at(found.socket))
    }

    /// The name and value of the variable that makes this the [surrounding](Self::surrounding) server of a child.
    pub fn variable(&self, server_pid: u32) -> (&'static str, OsString) {
        (TmuxVariable::NAME, TmuxVariable::build(&self.socket, server_pid))
    }

    /// How long each command may wait for the server.
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// False on a machine that has no tmux, such as one that is only reached by ssh from a pane.
    pub fn can_exist(&self) -> bool {
        self.socket.exists() || system::which("tmux").is_some()
    }

    pub fn socket(&self) -> &Path {
        &self.socket
    }

    /// The `tmux` program, for what needs a terminal, standard input or the caller's environment:
    /// starting a server, attaching, `new-session`, `load-buffer -`.
    pub fn program(&self) -> Command {
        let mut command = Command::new("tmux");
        command.arg("-u").arg("-S").arg(&self.socket);
        command
    }

    /// Runs the script and returns what it printed, less the last line break.
    pub fn run(&self, script: &Script) -> Result<String> {
        let output = self.raw_output(script)?;
        // tmux 3.4 puts a backslash before each `$` that could start a variable's name.
        let is_escaped = output.contains("\\$")
            && self.raw_output(&Script::of(["list-commands", "-F", "$a"]))?.contains('\\');
        Ok(if is_escaped { without_dollar_escapes(&output) } else { output })
    }

    /// Runs the script, and does not wait for it if the server is known to speak our protocol.
    pub fn start(&self, script: &Script) -> Result<()> {
        if self.speaks_our_protocol() { self.post(script) } else { self.run(script).map(drop) }
    }

    /// For a script that prints the id of the pane that it makes. A hook of the user's may print too.
    pub(super) fn run_for_new_pane(&self, script: &Script) -> Result<PaneId> {
        self.run(script)?.lines().find_map(|line| line.parse().ok()).context("tmux did not name the new pane")
    }

    pub fn end_session(&self, name: &str) -> Result<()> {
        self.run(&Script::of(["kill-session", "-t", &format!("={name}")])).map(drop)
    }

    pub fn speaks_our_protocol(&self) -> bool {
        self.has_answered.load(Ordering::Relaxed)
    }

    /// Hands the script over without waiting for the server, which repaints its clients before it answers.
    pub(super) fn post(&self, script: &Script) -> Result<()> {
        Request::send(&self.socket, &script.arguments(), self.timeout)
            .map(drop)
            .map_err(|error| self.unreachable(error))
    }

    fn raw_output(&self, script: &Script) -> Result<String> {
        let arguments = script.arguments();
        let direct = Request::send(&self.socket, &arguments, self.timeout).and_then(Request::reply);
        let reply = direct.map_err(|error| self.unreachable(error))?;
        self.has_answered.store(reply.is_some(), Ordering::Relaxed);
        let reply = reply.map_or_else(|| self.through_program(&arguments), Ok)?;
        if reply.failed {
            bail!("tmux: {}", String::from_utf8_lossy(&reply.stderr).trim());
        }
        let output = String::from_utf8_lossy(&reply.stdout);
        Ok(output.strip_suffix('\n').unwrap_or(&output).to_owned())
    }

    fn through_program(&self, arguments: &[String]) -> Result<Reply> {
        // A client of another version than its server can hang.
        let output = match system::output_within(self.program().args(arguments), self.timeout) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Err(self.unreachable(error)),
            output => output.context("cannot run tmux")?,
        };
        Ok(Reply { failed: !output.status.success(), stdout: output.stdout, stderr: output.stderr })
    }

    fn unreachable(&self, error: io::Error) -> anyhow::Error {
        let socket = self.socket.display();
        match error.kind() {
            ErrorKind::NotFound | ErrorKind::ConnectionRefused => {
                anyhow!("no tmux server is running on {socket}")
            }
            ErrorKind::WouldBlock | ErrorKind::TimedOut => NoAnswer(self.socket.clone()).into(),
            _ => anyhow!("cannot talk to the tmux server on {socket}: {error}"),
        }
    }
}

/// The server took too long. It may yet run the command.
#[derive(Debug)]
struct NoAnswer(PathBuf);

impl std::error::Error for NoAnswer {}

impl std::fmt::Display for NoAnswer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "the tmux server on {} does not answer", self.0.display())
    }
}

pub fn is_timeout(error: &anyhow::Error) -> bool {
    error.is::<NoAnswer>()
}

/// For a listing that fails if its target is gone, or the server has no session: while it starts, and as it ends.
pub fn or_empty<Row>(rows: Result<Vec<Row>>) -> Result<Vec<Row>> {
    rows.or_else(|error| if is_timeout(&error) { Err(error) } else { Ok(Vec::new()) })
}

fn without_dollar_escapes(output: &str) -> String {
    let mut pieces = output.split("\\$");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        let was_escaped = piece.starts_with(|next: char| next.is_ascii_alphabetic() || "_{".contains(next));
        text + if was_escaped { "$" } else { "\\$" } + piece
    })
}
