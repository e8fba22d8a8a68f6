//! A stand-in for an agent: a process in a pane, whose hooks the test runs.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use support::{Home, Pane, Server, claude_status, stdout_of, wait_for_some};

pub const A_WHILE: std::time::Duration = std::time::Duration::from_millis(1_500);
pub const LOG: &str = "set -g @claude_notify_command 'echo $CLAUDE_STATUS_TITLE >>~/log'";

pub struct Agent {
    pub pane: Pane,
    pub pid: i32,
}

impl Agent {
    pub fn start(pane: &Pane) -> Self {
        let home = pane.server().home();
        let file = home.path(format!("pid-{}-{}", pane.server().pid(), pane.id()));
        pane.enter(&format!("sh -c 'echo $$ >{}; exec sleep 600'", file.display()));
        let pid = wait_for_some("the agent", || fs::read_to_string(&file).ok()?.trim().parse().ok());
        fs::remove_file(file).unwrap();
        Self { pane: pane.clone(), pid }
    }

    /// Its hook knows of tmux only by `TERM`, as behind ssh.
    pub fn far_hook(&self, event: &str, fields: Value) {
        self.hook_with(self.far_command().env("TERM", "tmux-256color"), event, fields);
    }

    pub fn far_command(&self) -> Command {
        self.pane.server().home().command(claude_status())
    }

    pub fn local_hook(&self, event: &str, fields: Value) {
        self.hook_with(&mut self.pane.command(claude_status()), event, fields);
    }

    pub fn hook_with(&self, command: &mut Command, event: &str, mut fields: Value) {
        fields["hook_event_name"] = json!(event);
        fields["session_id"] = json!("the-session");
        command.arg("hook").env("CLAUDE_PID", self.pid.to_string());
        let mut hook = command.stdin(Stdio::piped()).spawn().unwrap();
        hook.stdin.take().unwrap().write_all(fields.to_string().as_bytes()).unwrap();
        assert!(hook.wait().unwrap().success());
    }

    pub fn kill(&self) {
        nix::sys::signal::kill(nix::unistd::Pid::from_raw(self.pid), nix::sys::signal::SIGKILL).unwrap();
    }
}

/// A server with the plugin.
pub fn loaded(home: &Home, config: &str) -> Server {
    let server = Server::with_config(home, &format!("set -g @claude_poll_panes on\n{config}"));
    run(&server.pane("%0"), "load");
    server
}

#[track_caller]
pub fn run(pane: &Pane, arguments: &str) -> String {
    stdout_of(pane.command(claude_status()).args(arguments.split(' ')))
}

pub fn rows(pane: &Pane) -> Vec<Value> {
    serde_json::from_str(&run(pane, "list --json")).unwrap()
}

pub fn log(home: &Home) -> String {
    fs::read_to_string(home.path("log")).unwrap_or_default()
}

/// As any program in the pane could print it.
pub fn report(query: &str) -> String {
    format!("\x1b]7;file://far/?claude-status={query}\x07\x1b[22;0t\x1b[23;0t")
}

pub fn print(pane: &Pane, output: &str) {
    fs::write(pane.expand("#{pane_tty}"), output).unwrap();
}
