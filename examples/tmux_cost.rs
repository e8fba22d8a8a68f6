//! What the plugin costs the tmux server, on every tmux. Run it with `scripts/bench tmux_cost`. It needs Linux's /proc.
//!
//! A server with the plugin and one without it take turns on the same core, so that both meet the same noise.

use std::path::{Path, PathBuf};
use std::{env, fs};

use claude_status::tmux::{self, Script};
use support::{Client, Home, Pane, Server, Tmux, stdout_of, wait_for_eq};

const WINDOWS: usize = 200;
const BATCHES: usize = 25;
const BATCH_SIZE: usize = 10;
const CHANGES: usize = 1000;

struct Subject {
    server: Server,
    client: Client,
    /// One in each window but the first.
    panes: Vec<Pane>,
}

fn main() {
    let binary = PathBuf::from(env::var_os("CLAUDE_STATUS_BIN").expect("run this with scripts/bench"));
    println!(
        "Redraw: the server's CPU for one status line of {WINDOWS} windows, half with a badge, and the summary."
    );
    println!(
        "Memory: what the server keeps for each change of badge, by a verb and by a visit that clears done.\n"
    );
    println!("tmux      no plugin     plugin   ratio      verb     visit");
    for tmux in Tmux::all() {
        let home = Home::with_tmux(tmux);
        home.set_env("CLAUDE_STATUS_BIN", &binary);
        let (plain, ours) = redraw_times(&home, &binary);
        let (verb, visit) = memory_for_a_change(&home, &binary);
        let version = &home.tmux().version;
        println!("{version:8} {plain:7.2} ms {ours:7.2} ms {:7.2} {verb:7.0} B {visit:7.0} B", ours / plain);
    }
}

/// The medians, in milliseconds, without and with the plugin. What any command costs is taken off.
fn redraw_times(home: &Home, binary: &Path) -> (f64, f64) {
    let subjects = [Subject::new(home, WINDOWS), Subject::new(home, WINDOWS)];
    for subject in &subjects {
        stdout_of(home.command("taskset").args(["-pc", "0", &subject.server.pid().to_string()]));
    }
    let ours = &subjects[1];
    ours.server.run(&["set", "-g", "@claude_summary", "on"]);
    ours.server.load_plugin();
    for (index, pane) in ours.panes.iter().step_by(2).enumerate() {
        stdout_of(pane.command(binary).arg(["ask", "failed", "plan", "stop", "prompt"][index % 5]));
    }
    ours.client.wait_for_status("❓20 ⚠20 📝20 ✅20 🔄20");

    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..BATCHES {
        for (subject, times) in subjects.iter().zip(&mut times) {
            let redraw = Script::of(["refresh-client", "-S", "-t", &subject.client.name()]);
            times.push(subject.cpu_millis_for(&redraw) - subject.cpu_millis_for(&idle_command()));
        }
    }
    let [plain, ours] = times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[BATCHES / 2]
    });
    (plain, ours)
}

fn idle_command() -> Script {
    Script::of(["show", "-sv", "buffer-limit"])
}

/// In bytes, for a change by a verb, and for one by a visit.
fn memory_for_a_change(home: &Home, binary: &Path) -> (f64, f64) {
    let subject = Subject::new(home, 20);
    subject.server.run(&["set", "-g", "@claude_summary", "on"]);
    subject.server.load_plugin();
    let (pane, others) = subject.panes.split_first().unwrap();
    others.iter().for_each(|other| drop(stdout_of(other.command(binary).arg("prompt"))));
    let verb = |name: &str| drop(stdout_of(pane.command(binary).arg(name)));
    let by_verb = subject.growth(CHANGES, |round| verb(["prompt", "ask", "busy", "stop", "end"][round % 5]));
    let by_visit = subject.growth(CHANGES / 4, |_| {
        verb("stop");
        subject.run(&Script::of(["select-window", "-t", pane.id()]));
        wait_for_eq(
            "the visit",
            || subject.run(&Script::of(["display", "-pt", pane.id(), "#{@claude_status}"])),
            "",
        );
        subject.run(&Script::of(["select-window", "-t", "%0"]));
    });
    // Each round has both: one change by the verb, and one by the visit.
    (by_verb, by_visit - by_verb)
}

impl Subject {
    fn new(home: &Home, windows: usize) -> Self {
        let server = Server::with_config(home, "set -g automatic-rename off\nset -g status-interval 0");
        let panes = (1..windows)
            .map(|_| server.new_pane(&["new-window", "-d", "-t", "main:", "exec sleep 3600"]))
            .collect();
        Self { client: server.attach(), server, panes }
    }

    fn run(&self, script: &Script) -> String {
        tmux::Server::at(self.server.socket()).run(script).unwrap()
    }

    /// The mean of one batch.
    fn cpu_millis_for(&self, command: &Script) -> f64 {
        let before = self.cpu_millis();
        for _ in 0..BATCH_SIZE {
            self.run(command);
            // A redraw comes after the answer, and so before the next one.
            self.run(&idle_command());
        }
        (self.cpu_millis() - before) / BATCH_SIZE as f64
    }

    fn cpu_millis(&self) -> f64 {
        self.proc_file("schedstat").split(' ').next().unwrap().parse::<f64>().unwrap() / 1e6
    }

    /// The growth of the server's memory for each round, once its log of messages has filled up.
    fn growth(&self, rounds: usize, round: impl Fn(usize)) -> f64 {
        let bytes = || {
            let memory = self.proc_file("smaps_rollup");
            let line = memory.lines().find_map(|line| line.strip_prefix("Anonymous:")).unwrap();
            line.trim_end_matches("kB").trim().parse::<f64>().unwrap() * 1024.0
        };
        (0..rounds / 2).for_each(&round);
        let before = bytes();
        (0..rounds).for_each(&round);
        (bytes() - before) / rounds as f64
    }

    fn proc_file(&self, name: &str) -> String {
        fs::read_to_string(format!("/proc/{}/{name}", self.server.pid())).unwrap()
    }
}
