//! A private tmux server.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Once};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::home::outcome_of;
use crate::{Client, Home, Pane, Terminal, repo, stdout_of, wait_for};

/// What a new pane runs: a shell that reads none of the machine's start-up files.
const SHELL: &str = "exec env PS1='shell> ' bash --noprofile --norc";

/// The end of a `new-session`. tmux 3.2a ignores the size for the first window, which is therefore resized.
#[rustfmt::skip]
const FULL_SIZE: &[&str] = &[
    "-x", "120", "-y", "50", ";",
    "resize-window", "-x", "120", "-y", "50", ";",
    "set-option", "-wu", "window-size",
];

/// Clones, panes and clients share one server, which is killed when the last of them is dropped.
#[derive(Clone)]
pub struct Server(Arc<Running>);

struct Running {
    home: Home,
    socket: PathBuf,
    pid: i32,
    /// Afterwards another server may take the socket over.
    killed: Once,
}

impl Server {
    /// A server with an empty config and one detached 120x50 session, `main`, whose pane `%0` runs a shell.
    pub fn start(home: &Home) -> Self {
        Self::with_config(home, "")
    }

    /// [`Server::start`] with the text of a tmux.conf.
    pub fn with_config(home: &Home, config: &str) -> Self {
        static SERVERS: AtomicUsize = AtomicUsize::new(0);
        let socket = home.path(format!("tmp/socket{}", SERVERS.fetch_add(1, Ordering::Relaxed)));
        Self::on_socket(home, &socket, config)
    }

    /// [`Server::with_config`] on a socket of your choice, such as that of a killed server.
    pub fn on_socket(home: &Home, socket: &Path, config: &str) -> Self {
        let config = home.write(socket.with_extension("conf"), config);
        stdout_of(
            tmux(home, socket)
                .arg("-f")
                .arg(config)
                .args(["set-option", "-g", "default-command", SHELL, ";"])
                .args(["new-session", "-d", "-s", "main"])
                .args(FULL_SIZE),
        );
        Self::adopt(home, socket)
    }

    /// Takes over a server that the program under test starts, waiting for it to answer.
    pub fn adopt(home: &Home, socket: &Path) -> Self {
        let ask = || outcome_of(tmux(home, socket).args(["display-message", "-p", "#{pid}"]));
        let pid = wait_for("the tmux server", ask, Result::is_ok).unwrap().parse().unwrap();
        Self(Arc::new(Running { home: home.clone(), socket: socket.to_owned(), pid, killed: Once::new() }))
    }

    pub fn home(&self) -> &Home {
        &self.0.home
    }

    pub fn socket(&self) -> &Path {
        &self.0.socket
    }

    pub fn pid(&self) -> i32 {
        self.0.pid
    }

    /// Runs a tmux command that must succeed. Returns its output without the final newlines.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        stdout_of(self.tmux().args(args))
    }

    /// The error holds what tmux said.
    pub fn try_run(&self, args: &[&str]) -> Result<String, String> {
        outcome_of(self.tmux().args(args))
    }

    /// The tmux program, aimed at this server.
    pub fn tmux(&self) -> Command {
        tmux(self.home(), self.socket())
    }

    #[track_caller]
    pub fn expand(&self, target: &str, format: &str) -> String {
        self.run(&["display-message", "-p", "-t", target, format])
    }

    /// Runs the checkout's `claude-status.tmux`, as TPM would.
    #[track_caller]
    pub fn load_plugin(&self) {
        self.run(&["run-shell", &format!("'{}'", repo().join("claude-status.tmux").display())]);
    }

    /// The pane that a tmux target, such as `%0` or `main:1`, names now.
    #[track_caller]
    pub fn pane(&self, target: &str) -> Pane {
        Pane::new(self, self.expand(target, "#{pane_id}"))
    }

    /// Adds a window to `main`, without selecting it.
    #[track_caller]
    pub fn new_window(&self, name: &str) -> Pane {
        self.new_pane(&["new-window", "-d", "-t", "main:", "-n", name])
    }

    #[track_caller]
    pub fn new_session(&self, name: &str) -> Pane {
        self.new_pane(&[&["new-session", "-d", "-s", name], FULL_SIZE].concat())
    }

    /// Runs any command that creates a pane, such as `["split-window", "-h", "sleep 60"]`.
    #[track_caller]
    pub fn new_pane(&self, args: &[&str]) -> Pane {
        Pane::new(self, self.run(&[&[args[0], "-P", "-F", "#{pane_id}"], &args[1..]].concat()))
    }

    /// Attaches a real client to `main`, from a UTF-8 terminal of 120x50.
    pub fn attach(&self) -> Client {
        self.attach_to("main", Terminal::default())
    }

    pub fn attach_to(&self, session: &str, terminal: Terminal) -> Client {
        Client::attach(self, session, terminal)
    }

    /// Ends the server now, and waits until it has let go of its socket.
    pub fn kill(&self) {
        self.0.kill();
        let connect = || std::os::unix::net::UnixStream::connect(self.socket());
        let _ = wait_for("the tmux server to end", connect, Result::is_err);
    }
}

impl Running {
    fn kill(&self) {
        self.killed.call_once(|| {
            // A server that the test stopped would never answer.
            if kill(Pid::from_raw(self.pid), Signal::SIGCONT).is_ok() {
                let _ = tmux(&self.home, &self.socket).arg("kill-server").output();
            }
        });
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.kill();
    }
}

fn tmux(home: &Home, socket: &Path) -> Command {
    let mut command = home.command(&home.tmux().program);
    command.arg("-u").arg("-S").arg(socket);
    command
}
