//! A session called `w`, started as a user would, and the commands that drive it.

use std::io::Write;
use std::process::{Child, Stdio};

use serde_json::Value;
use support::{Claude, Home, Pane, Reply, Server, wait_for};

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
