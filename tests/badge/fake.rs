//! A stand-in for Claude Code: a process, its status file and its hooks.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};
use support::{Home, Pane, Server, claude_status, stdout_of, wait_for_some};

pub struct Fake {
    pub pane: Pane,
    process: Child,
}

impl Fake {
    pub fn new(pane: &Pane) -> Self {
        Self { pane: pane.clone(), process: pane.command("sleep").arg("600").spawn().unwrap() }
    }

    /// Has a status file, and shows `running`.
    pub fn in_a_turn(pane: &Pane) -> Self {
        let fake = Self::new(pane);
        fake.status("busy");
        fake.hook("UserPromptSubmit", json!({}));
        fake
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    pub fn command(&self, verb: &str) -> Command {
        let mut command = self.pane.command(claude_status());
        command.arg(verb).env("CLAUDE_PID", self.pid().to_string()).env("CLAUDE_PROJECT_DIR", "/project");
        command
    }

    #[track_caller]
    pub fn hook(&self, event: &str, fields: Value) {
        assert_silent(&feed(&mut self.command("hook"), payload(event, fields).as_bytes()));
    }

    pub fn status_file(&self) -> PathBuf {
        self.pane.server().home().folder(".claude/sessions").join(format!("{}.json", self.pid()))
    }

    /// `asking` stands for a permission dialog.
    pub fn status(&self, status: &str) {
        static STAMP: AtomicU64 = AtomicU64::new(1);
        let status = if status == "asking" { "waiting" } else { status };
        let content = json!({"status": status, "statusUpdatedAt": STAMP.fetch_add(1, Ordering::Relaxed)});
        let mut file =
            fs::File::options().create(true).write(true).truncate(false).open(self.status_file()).unwrap();
        file.write_all(format!("{:80}", content.to_string()).as_bytes()).unwrap();
    }

    #[track_caller]
    pub fn watcher(&self) -> u32 {
        let own = format!("TMUX={},", self.pane.server().socket().display());
        let find = || watchers(self.pane.server().home()).into_iter().find(|(_, line)| line.contains(&own));
        wait_for_some("the watcher", find).0
    }

    pub fn kill(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Drop for Fake {
    fn drop(&mut self) {
        self.kill();
    }
}

pub fn payload(event: &str, mut fields: Value) -> String {
    fields["hook_event_name"] = event.into();
    fields["session_id"] = "the-session".into();
    fields["cwd"] = "/project".into();
    fields.to_string()
}

pub fn feed(command: &mut Command, input: &[u8]) -> Output {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(input);
    child.wait_with_output().unwrap()
}

#[track_caller]
pub fn assert_silent(output: &Output) {
    assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(), "{output:?}");
}

/// Runs `claude-status` as a script in the pane would.
#[track_caller]
pub fn run(pane: &Pane, arguments: &str) -> String {
    stdout_of(pane.command(claude_status()).args(arguments.split(' ')))
}

/// A server with the plugin, whose first window is `home` and whose status line is all tabs.
pub fn loaded(home: &Home, config: &str) -> Server {
    // tmux binds g itself from 3.8 on.
    let base = "set -g status-left ''\nset -g status-right ''\nunbind g";
    let server = Server::with_config(home, &format!("{base}\n{config}"));
    server.run(&["rename-window", "home"]);
    run(&server.pane("%0"), "load");
    server
}

/// The process ids and command lines of the watchers of this home.
pub fn watchers(home: &Home) -> Vec<(u32, String)> {
    let with_environment = if cfg!(target_os = "macos") { "-axwwE" } else { "axwwe" };
    let lines = stdout_of(Command::new("ps").args([with_environment, "-o", "pid=,command="]));
    let own = format!("HOME={} ", home.root().display());
    let lines = lines.lines().filter(|line| line.contains("claude-status watch ") && line.contains(&own));
    lines.map(|line| (line.split_whitespace().next().unwrap().parse().unwrap(), line.to_owned())).collect()
}

pub fn folder(server: &Server) -> PathBuf {
    claude_status::badge::folder(&claude_status::tmux::Server::at(server.socket())).unwrap()
}

pub fn signal(pid: u32, signal: nix::sys::signal::Signal) {
    nix::sys::signal::kill(nix::unistd::Pid::from_raw(pid as i32), signal).unwrap();
}

/// Long enough for a wrong change to show.
pub const A_WHILE: std::time::Duration = std::time::Duration::from_millis(700);

pub const HOSTILE: &str = "a#(touch $HOME/ran)#[fg=red]'\"%H;";
