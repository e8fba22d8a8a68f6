//! A user who has tmux and Claude Code, and nothing of ours.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use support::{Claude, Client, Home, Pane, Reply, Server, claude_status, stdout_of};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct User {
    pub home: Home,
    pub claude: Claude,
}

impl User {
    pub fn new() -> Self {
        Self::at(Home::new())
    }

    pub fn at(home: Home) -> Self {
        let path = format!("{0}/bin:{0}/.local/bin:/usr/bin:/bin", home.root().display());
        home.set_env("PATH", path);
        let claude = Claude::answering(&home, |_| Reply::text("Working.").hold("reply").then("Finished."));
        Self { home, claude }
    }

    pub fn with_spaces_in_paths(self) -> Self {
        self.home.set_env("XDG_DATA_HOME", self.home.path("my data's #1"));
        self
    }

    pub fn data(&self, name: &str) -> PathBuf {
        self.home.path(self.home.env("XDG_DATA_HOME").unwrap()).join("claude-status").join(name)
    }

    /// Runs the built `claude-status` outside tmux.
    #[track_caller]
    pub fn status(&self, args: &[&str]) -> String {
        stdout_of(self.home.command(claude_status()).args(args))
    }

    #[track_caller]
    pub fn claude_plugin(&self, args: &[&str]) -> String {
        stdout_of(self.home.command("claude").arg("plugin").args(args))
    }

    /// A server that has read `~/.tmux.conf`.
    pub fn start_tmux(&self) -> Server {
        Server::with_config(&self.home, "source-file -q ~/.tmux.conf")
    }

    /// Starts Claude Code in a new window, and leaves it in the middle of a turn, with its badge drawn.
    #[track_caller]
    pub fn start_work(&self, server: &Server, client: &Client) -> Pane {
        let pane = server.new_window("work");
        self.claude.start(&pane, "");
        pane.submit("go");
        client.wait_for_status("work 🔄");
        pane
    }

    /// The product's main job.
    #[track_caller]
    pub fn sees_badges(&self, server: &Server, client: &Client) -> Pane {
        let pane = self.start_work(server, client);
        self.claude.release("reply");
        client.wait_for_status("work ✅");
        pane
    }

    /// Every file and link in the home, but for Claude Code's own and the test's.
    pub fn files(&self) -> BTreeMap<PathBuf, String> {
        let mut files = BTreeMap::new();
        collect(self.home.root(), &mut files);
        let is_scratch = |path: &Path| {
            let name = format!("/{}", path.strip_prefix(self.home.root()).unwrap().display());
            let of_claude = ["/.claude", "/claude/", "/claude-cli", "/applications/", "/mimeapps", "/dconf/"];
            let of_claude_on_macos = ["/Applications/", "/Library/"];
            of_claude
                .iter()
                .chain(&of_claude_on_macos)
                .chain(&["/tmp/", "/run/", "/gates/"])
                .any(|part| name.contains(part))
        };
        files.retain(|path, _| !is_scratch(path));
        files
    }
}

pub fn collect(folder: &Path, files: &mut BTreeMap<PathBuf, String>) {
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if let Ok(target) = fs::read_link(&path) {
            files.insert(path, format!("link to {}", target.display()));
        } else if path.is_dir() {
            collect(&path, files);
        } else if path.is_file() {
            files.insert(path.clone(), String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into());
        }
    }
}

/// The exit code, and all that was printed.
pub fn outcome(command: &mut Command) -> (i32, String) {
    let output = command.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
}

#[track_caller]
pub fn assert_says(text: &str, expected: &str) {
    assert!(text.contains(expected), "{expected:?} is not in:\n{text}");
}

/// The processes that watch panes of this server.
pub fn watchers(pane: &Pane) -> Vec<String> {
    let with_environment = if cfg!(target_os = "macos") { "-axwwE" } else { "axwwe" };
    let processes = stdout_of(Command::new("ps").args([with_environment, "-o", "pid=,command="]));
    let own = format!("TMUX={},", pane.server().socket().display());
    let is_watcher = |line: &&str| line.contains("claude-status watch ") && line.contains(&own);
    processes.lines().filter(is_watcher).map(String::from).collect()
}
