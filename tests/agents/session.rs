//! One agent in one pane: what the user types, and the badge that must follow.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant};

use claude_status::{badge, system, tmux};
use support::{Pane, repo, stdout_of, wait_for};

use crate::lab::Lab;

/// How long a badge has to stand at a checkpoint.
const STEADY: Duration = Duration::from_millis(500);

pub struct Session<'a> {
    pub lab: &'a Lab,
    pub pane: Pane,
    trace: Option<PathBuf>,
    /// How many values of the badge have been judged.
    judged: usize,
}

impl<'a> Session<'a> {
    /// Types a command in a new window, and waits until the agent takes prompts.
    pub fn start(lab: &'a Lab, command: &str) -> Self {
        let session = Self::launch(lab, command);
        session.wait_for_start(lab.agent.ready);
        session
    }

    pub fn launch(lab: &'a Lab, command: &str) -> Self {
        let pane = lab.server.new_pane(&["new-window", "-d", "-c", lab.project.to_str().unwrap()]);
        pane.wait_for_text("shell>");
        pane.enter(command);
        Self { lab, pane, trace: None, judged: 0 }
    }

    /// A first start unpacks hundreds of megabytes.
    pub fn wait_for_start(&self, text: &str) {
        let look = || self.pane.screen();
        support::wait_within(support::PATIENCE * 3, text, look, |screen| screen.contains(text));
    }

    /// Sends the prompt for one word of the script, and returns its gate.
    pub fn prompt(&self, word: &str) -> String {
        let gate = self.type_prompt(word);
        self.submit();
        gate
    }

    pub fn type_prompt(&self, word: &str) -> String {
        let gate = self.lab.new_gate();
        self.type_text(&format!("%{word}-{gate}%"));
        gate
    }

    pub fn command(&self, line: &str) {
        self.type_text(line);
        self.submit();
    }

    pub fn key(&self, key: &str) {
        self.pane.keys(&[key]);
    }

    /// For an agent that asks for a second Esc. On a busy machine it can come too late, and both are pressed again.
    pub fn escape_twice(&self) {
        let interrupt = || {
            self.key("Escape");
            self.shows_soon(|screen| screen.contains("again")) && {
                self.key("Escape");
                self.shows_soon(|screen| !screen.contains("again") && !screen.contains("esc interrupt"))
            }
        };
        wait_for("the agent to stop", || (interrupt(), self.pane.screen()), |(has_stopped, _)| *has_stopped);
    }

    /// Waits for a dialog and its badge.
    #[track_caller]
    pub fn expect_dialog(&mut self, text: &str, state: &'static str) {
        self.pane.wait_for_text(text);
        self.expect(state);
    }

    /// The badge must become this and stay so. On the way it may show `running` or nothing, but no other state.
    #[track_caller]
    pub fn expect(&mut self, state: &'static str) {
        self.expect_after("none", state);
    }

    /// [`Self::expect`] after a turn that may end as the one before it did.
    #[track_caller]
    pub fn expect_anew(&mut self, state: &'static str) {
        wait_for("a new badge", || (self.new_values(), self.trace_text()), |(values, _)| !values.is_empty());
        self.expect(state);
    }

    /// [`Self::expect`], with one more state that may show on the way.
    #[track_caller]
    pub fn expect_after(&mut self, passing: &str, state: &'static str) {
        let look = || (self.badge(), self.pane.screen(), self.trace_text());
        let is_steady = |(badge, ..): &(String, String, String)| {
            badge == state && {
                sleep(STEADY);
                self.badge() == state
            }
        };
        wait_for(&format!("the badge to be {state}"), look, is_steady);
        let values = self.new_values();
        let on_the_way = &values[..values.len().saturating_sub(1)];
        let is_harmless = |value: &String| {
            ["running", "none", passing].contains(&&value[..]) || (value == state && state != "done")
        };
        assert!(
            on_the_way.iter().all(is_harmless),
            "{values:?} on the way to {state}:\n{}",
            self.trace_text()
        );
        self.judged += values.len();
        if let Some(path) = self.record().and_then(|record| record.trace) {
            let line = format!("{} expect {state}\n", system::moment().0);
            File::options().append(true).open(&path).unwrap().write_all(line.as_bytes()).unwrap();
            self.trace = Some(path);
        }
    }

    /// Every value that the badge has taken since the last checkpoint.
    pub fn new_values(&self) -> Vec<String> {
        let value = |line: &str| Some(line.split_once(" badge ")?.1.to_owned());
        self.trace_text().lines().filter_map(value).skip(self.judged).collect()
    }

    pub fn badge(&self) -> String {
        self.pane.expand("#{?@claude_status,#{@claude_status},none}")
    }

    pub fn record(&self) -> Option<badge::Record> {
        let server = tmux::Server::at(self.lab.server.socket());
        badge::Pane { server, server_pid: self.lab.server.pid() as u32, id: self.pane.id().parse().unwrap() }
            .record()
    }

    /// `kill -9` of the pane's foreground job.
    pub fn kill(&self) {
        let ask = ["-o", "tpgid=", "-p", &self.pane.expand("#{pane_pid}")];
        let group: i32 = stdout_of(self.lab.home().command("ps").args(ask)).trim().parse().unwrap();
        assert!(group > 1);
        nix::sys::signal::killpg(nix::unistd::Pid::from_raw(group), nix::sys::signal::SIGKILL).unwrap();
    }

    /// Checks that the trace holds no text of the conversation. With `CLAUDE_STATUS_TEST_RECORD` set, stores it.
    pub fn finish(self, name: &str) {
        let trace = self.trace_text();
        assert!(["%", "Finished", "await", "/tmp"].iter().all(|text| !trace.contains(text)), "{trace}");
        if std::env::var_os("CLAUDE_STATUS_TEST_RECORD").is_some() {
            let file = format!("tests/agents/traces/{}-{name}.trace", self.lab.agent.name);
            fs::write(repo().join(file), trace).unwrap();
        }
    }

    /// An agent that is still busy with the last turn's end can drop an Enter.
    fn submit(&self) {
        let typed = self.pane.screen();
        for _ in 0..5 {
            self.key("Enter");
            if self.shows_soon(|screen| screen != typed) {
                return;
            }
        }
    }

    /// Unlike a wait, this does not fail the test, so that a key can be pressed again.
    fn shows_soon(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        let start = Instant::now();
        while start.elapsed() < Duration::from_secs(4) {
            if is_wanted(&self.pane.screen()) {
                return true;
            }
            sleep(Duration::from_millis(20));
        }
        false
    }

    /// An Enter that comes with the text would count as pasted.
    fn type_text(&self, text: &str) {
        let copies = |screen: &String| screen.matches(text).count();
        let before = copies(&self.pane.screen());
        self.pane.type_text(text);
        wait_for(&format!("{text} to be typed"), || self.pane.screen(), |screen| copies(screen) > before);
        sleep(Duration::from_millis(300));
    }

    fn trace_text(&self) -> String {
        let path = self.record().and_then(|record| record.trace).or(self.trace.clone());
        path.and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default()
    }
}
