//! A session called `w`, started as a user would, and the commands that drive it.

use std::io::Write;
use std::process::{Child, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};
use support::{Claude, Home, Pane, Reply, Server, repo, stdout_of, wait_for};

pub struct Rig {
    pub home: Home,
    pub claude: Claude,
    pub server: Server,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Rig {
    pub fn around(home: Home, claude: Claude) -> Self {
        let server = Server::start(&home);
        home.set_env("CLAUDE_SESSIONS_SOCKET", server.socket());
        Self { home, claude, server }
    }

    pub fn scripted(replies: impl IntoIterator<Item = Reply>) -> Self {
        let home = Home::new();
        let claude = Claude::scripted(&home, replies);
        Self::around(home, claude)
    }

    /// With the MCP server whose tool `mcp__demo__ask` opens a form.
    pub fn with_forms(home: Home, claude: Claude) -> Self {
        let server = json!({ "command": repo().join("tests/fixtures/mcp-server.sh") });
        claude.release("mcp");
        Self::around(home, claude.with_state(json!({ "mcpServers": { "demo": server } })))
    }

    pub fn resize(&self, pane: &Pane, columns: u32, rows: u32) {
        let size = ["-x".into(), columns.to_string(), "-y".into(), rows.to_string()];
        stdout_of(self.server.tmux().args(["resize-window", "-t", pane.id()]).args(size));
    }

    /// Stops the tmux server until the result is dropped.
    pub fn stall_tmux(&self) -> Stall {
        Stall::new(self.server.pid())
    }

    #[track_caller]
    pub fn start(&self, name: &str) -> Pane {
        let started = self.run(&["new", "-d", "--json", "--name", name]).json(0);
        self.server.pane(started["pane"].as_str().unwrap())
    }

    pub fn spawn(&self, arguments: &[&str], stdin: &str) -> Child {
        let mut command = self.home.command("claude-sessions");
        command.args(arguments).current_dir(self.claude.project());
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // It may refuse the input before it has read it all.
        let _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());
        child
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.spawn(arguments, "").into()
    }

    /// `send --wait`, which must be answered.
    #[track_caller]
    pub fn ask(&self, prompt: &str) -> String {
        Ran::from(self.spawn(&["send", "w", "-", "--wait", "--timeout=60"], prompt)).text()
    }

    /// How many blocks of all requests are exactly this text.
    pub fn copies_of(&self, text: &str) -> usize {
        let requests = self.claude.requests();
        requests.iter().flat_map(|request| request.texts()).filter(|block| block.trim_end() == text).count()
    }

    #[track_caller]
    pub fn wait_for_request(&self, text: &str) {
        let is_asked = || self.claude.requests().iter().any(|request| request.news().contains(text));
        wait_for(&format!("a request with {text:?}"), is_asked, |is_asked| *is_asked);
    }
}

/// A process that is stopped for as long as this lives.
pub struct Stall(Pid);

impl Stall {
    pub fn new(pid: i32) -> Self {
        kill(Pid::from_raw(pid), Signal::SIGSTOP).unwrap();
        Self(Pid::from_raw(pid))
    }
}

impl Drop for Stall {
    fn drop(&mut self) {
        let _ = kill(self.0, Signal::SIGCONT);
    }
}

/// The input of an `AskUserQuestion` call. Each question comes with its two choices, and whether both may be picked.
pub fn questions(all: &[(&str, [&str; 2], bool)]) -> Value {
    let question = |(index, (text, labels, takes_several)): (usize, &(&str, [&str; 2], bool))| {
        let options = labels.map(|label| json!({ "label": label, "description": "As it says" }));
        json!({ "question": text, "header": format!("Part {index}"), "multiSelect": takes_several, "options": options })
    };
    json!({ "questions": all.iter().enumerate().map(question).collect::<Vec<_>>() })
}

/// A dialog ignores keys at first.
pub fn approve(pane: &Pane) {
    let press = || {
        pane.keys(&["Enter"]);
        pane.screen()
    };
    wait_for("the dialog to close", press, |screen| !screen.contains("Do you want"));
}

impl From<Child> for Ran {
    fn from(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    /// The output of a success, less its last line break.
    #[track_caller]
    pub fn text(&self) -> String {
        assert_eq!(self.code, 0, "{self:?}");
        self.stdout.strip_suffix('\n').unwrap_or(&self.stdout).into()
    }

    #[track_caller]
    pub fn json(&self, code: i32) -> Value {
        assert_eq!(self.code, code, "{self:?}");
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn json_lines(&self) -> Vec<Value> {
        self.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn fails(&self, code: i32, complaint: &str) {
        assert!(self.code == code && self.stderr.contains(complaint) && self.stdout.is_empty(), "{self:?}");
    }
}
