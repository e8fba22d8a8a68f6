//! A user with Claude Code and no plugin, and short ways to run `claude-sessions` for them.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use support::{
    Claude, Client, Home, Pane, Reply, Request, Server, Terminal, stdout_of, wait_for, wait_for_some,
};

pub struct World {
    pub home: Home,
    pub claude: Claude,
}

impl World {
    pub fn new() -> Self {
        Self::scripted(&Home::new(), [])
    }

    pub fn scripted(home: &Home, replies: impl IntoIterator<Item = Reply>) -> Self {
        Self { home: home.clone(), claude: Claude::scripted(home, replies) }
    }

    /// With a script in place of Claude Code.
    pub fn fake() -> Self {
        Self::fake_in(&Home::new())
    }

    pub fn fake_in(home: &Home) -> Self {
        let world = Self::scripted(home, []);
        home.link_program("claude", &support::repo().join("tests/fixtures/fake-claude.sh"));
        world
    }

    /// The variables that a fake session was started with.
    #[track_caller]
    pub fn environment_of(&self, session: &Value) -> HashMap<String, String> {
        let text = fs::read_to_string(self.home.path(format!("starts/{}.env", session["pid"]))).unwrap();
        text.lines()
            .filter_map(|line| line.split_once('='))
            .map(|(name, value)| (name.into(), value.into()))
            .collect()
    }

    #[track_caller]
    pub fn arguments_of(&self, session: &Value) -> Vec<String> {
        let text = fs::read_to_string(self.home.path(format!("starts/{}.args", session["pid"]))).unwrap();
        text.lines().map(String::from).collect()
    }

    /// The text of the restore list.
    pub fn noted(&self) -> String {
        fs::read_to_string(self.home.path(".local/state/claude-status/restore.json")).unwrap_or_default()
    }

    /// Ends the server as a shutdown would, and waits until all that ran in it has gone.
    #[track_caller]
    pub fn reboot(&self, server: &Server) {
        server.kill();
        self.wait_for_sessions(0);
        wait_for("the server to end", || self.run(&["restore", "--dry-run"]), |lost| !lost.is_empty());
    }

    /// The files that hold this text, outside the folders of the test and of Claude Code.
    pub fn files_with(&self, text: &str) -> String {
        let mut grep = self.home.command("grep");
        grep.args(["-rlsF", "-D", "skip", text, "tmp", "run", ".local", ".cache", ".config"]);
        String::from_utf8(grep.output().unwrap().stdout).unwrap()
    }

    /// A trusted folder.
    pub fn project(&self, relative: &str) -> PathBuf {
        let folder = self.home.folder(relative);
        self.claude.trust(&folder);
        folder
    }

    pub fn configure(&self, toml: &str) {
        self.home.write(".config/claude-status/config.toml", toml);
    }

    /// Outside tmux, in the project.
    pub fn command(&self, args: &[&str]) -> Command {
        self.in_project(self.home.command("claude-sessions"), args)
    }

    pub fn command_in(&self, pane: &Pane, args: &[&str]) -> Command {
        self.in_project(pane.command("claude-sessions"), args)
    }

    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        stdout_of(&mut self.command(args))
    }

    /// The exit code and the complaint.
    pub fn fail(&self, args: &[&str]) -> (i32, String) {
        failure(&mut self.command(args))
    }

    /// `new -d`, and the session as JSON.
    #[track_caller]
    pub fn start(&self, args: &[&str]) -> Value {
        started(&mut self.command(&[&["new", "-d", "--json"], args].concat()))
    }

    #[track_caller]
    pub fn list(&self, args: &[&str]) -> Vec<Value> {
        serde_json::from_str(&self.run(&[&["ls", "--json"], args].concat())).unwrap()
    }

    /// One field of each listed session.
    #[track_caller]
    pub fn column(&self, field: &str, args: &[&str]) -> Vec<String> {
        self.list(args).iter().map(|session| text(&session[field]).to_owned()).collect()
    }

    #[track_caller]
    pub fn wait_for_sessions(&self, count: usize) -> Vec<Value> {
        wait_for(&format!("{count} sessions"), || self.list(&[]), |sessions| sessions.len() == count)
    }

    pub fn isolated_socket(&self) -> PathBuf {
        let user = stdout_of(self.home.command("id").arg("-u"));
        self.home.path(format!("tmp/tmux-{user}/claude-sessions"))
    }

    /// Dropping it ends the server.
    pub fn isolated(&self) -> Server {
        Server::adopt(&self.home, &self.isolated_socket())
    }

    /// A terminal outside tmux, in which this has been typed.
    pub fn terminal(&self, folder: &Path, line: &str) -> Client {
        let terminal = Client::shell(&self.home, Terminal::default());
        terminal.enter(&format!("cd '{}'; {line}", folder.display()));
        terminal
    }

    /// Submits a prompt, and returns the request that carried it once the turn is over.
    #[track_caller]
    pub fn ask(&self, pane: &Pane, prompt: &str) -> Request {
        pane.submit(prompt);
        let request = self.request_with(prompt);
        pane.wait_for_badge("done");
        request
    }

    #[track_caller]
    pub fn request_with(&self, prompt: &str) -> Request {
        let find = || self.claude.requests().into_iter().find(|request| request.news().contains(prompt));
        wait_for_some(&format!("a request with {prompt:?}"), find)
    }

    pub fn signal(&self, session: &Value, signal: &str) {
        stdout_of(self.home.command("sh").args(["-c", &format!("kill -{signal} {}", session["pid"])]));
    }

    fn in_project(&self, mut command: Command, args: &[&str]) -> Command {
        command.args(args).current_dir(self.claude.project()).stdin(Stdio::null());
        command
    }
}

#[track_caller]
pub fn started(command: &mut Command) -> Value {
    serde_json::from_str(&stdout_of(command)).unwrap()
}

/// The exit code and the complaint.
pub fn failure(command: &mut Command) -> (i32, String) {
    let output = command.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn pane_of(server: &Server, session: &Value) -> Pane {
    server.pane(text(&session["pane"]))
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
