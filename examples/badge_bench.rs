//! Times `claude-status` beside the least that any tool could pay. Run it with `scripts/bench`.
//!
//! Every round runs each case once, so that they all meet the same noise, and each on a server that has come to rest.

use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::{Value, json};
use support::{Home, Pane, Server, repo, stdout_of};

const ROUNDS: usize = 300;
const EMPTY_PROGRAM: &str = "#![no_main] #[unsafe(no_mangle)] extern \"C\" fn main() -> i32 { 0 }";

struct Bench {
    binary: PathBuf,
    floor: PathBuf,
    server: Server,
    pane: Pane,
    claude: Child,
}

type Case<'a> = (&'a str, Box<dyn Fn(usize) -> Duration + 'a>);

fn main() {
    let binary = PathBuf::from(env::var_os("CLAUDE_STATUS_BIN").expect("run this with scripts/bench"));
    println!("claude-status: {} bytes", fs::metadata(&binary).unwrap().len());
    for windows in [5, 200] {
        let mut bench = Bench::new(&binary, windows);
        let _client = bench.server.attach();
        println!("\n{windows} windows, one client, tmux {}", bench.server.home().tmux().version);
        bench.hooks();
        bench.commands();
        bench.claude.kill().unwrap();
    }
    Bench::new(&binary, 30).watcher_memory();
}

impl Bench {
    fn new(binary: &Path, windows: usize) -> Self {
        let home = Home::new();
        home.set_env("CLAUDE_STATUS_BIN", binary);
        let floor = home.path("floor");
        let mut rustc = Command::new("rustc");
        rustc
            .arg(home.write("floor.rs", EMPTY_PROGRAM))
            .args(["-O", "-Cpanic=abort", "-Cstrip=symbols", "-o"])
            .arg(&floor);
        if cfg!(target_os = "linux") {
            rustc.args(["-Ctarget-feature=+crt-static", "-Crelocation-model=static"]);
        }
        stdout_of(&mut rustc);

        let server = Server::with_config(&home, "set -g automatic-rename off");
        server.load_plugin();
        let pane = server.new_window("work");
        for index in 2..windows {
            let other = server.new_pane(&["new-window", "-d", "-t", "main:", "sleep 3600"]);
            stdout_of(other.command(binary).arg(["ask", "prompt", "failed"][index % 3]));
        }
        let claude = busy_claude(&pane);
        Self { binary: binary.into(), floor, server, pane, claude }
    }

    fn hooks(&self) {
        let payload = |event: &str, size: usize| {
            let calls = json!([{"tool_name": "Write", "tool_input": {"content": "let x = \"a line of code\";\n".repeat(size / 29)}}]);
            format!(r#"{{"session_id":"s","cwd":"/p","hook_event_name":"{event}","tool_calls":{calls}}}"#)
        };
        let [prompt, failure, batch] =
            ["UserPromptSubmit", "StopFailure", "PostToolBatch"].map(|event| payload(event, 600));
        let large = payload("PostToolBatch", 3_000_000);
        let script = repo().join("plugin/hook.sh");
        let (copy, copy_arguments) = self.installed_hook();
        let run =
            |program: &Path, arguments: &str, input: &str| self.time(self.command(program, arguments), input);
        let hook = |program: &Path, input: &str| {
            run(program, if program == copy { &copy_arguments } else { "hook" }, input)
        };
        let after = |earlier: &str, program: &Path, input: &str| {
            hook(&self.binary, earlier);
            hook(program, input)
        };
        let set_option = |round| self.time(self.tmux(&format!("set-option -p @x {round}")), "");
        let cases: [Case; 10] = [
            ("empty static program", Box::new(|_| hook(&self.floor, &batch))),
            ("tmux set-option", Box::new(set_option)),
            ("hook, changes the badge", Box::new(|_| after(&failure, &self.binary, &prompt))),
            ("the same, as setup installs it", Box::new(|_| after(&failure, &copy, &prompt))),
            ("the same, through the script", Box::new(|_| after(&failure, &script, &prompt))),
            ("hook, changes nothing", Box::new(|_| hook(&self.binary, &batch))),
            ("the same, as setup installs it", Box::new(|_| hook(&copy, &batch))),
            ("the same, through the script", Box::new(|_| hook(&script, &batch))),
            ("the same, 3 MB payload", Box::new(|_| hook(&self.binary, &large))),
            (
                "a script's verb",
                Box::new(|round| self.time(self.command(&self.binary, ["ask", "plan"][round % 2]), "")),
            ),
        ];
        compare(&cases, 2);
    }

    /// The program and the arguments that Claude Code is told to run.
    fn installed_hook(&self) -> (PathBuf, String) {
        let home = self.server.home();
        home.script("claude", "#!/bin/sh\n");
        stdout_of(home.command(&self.binary).arg("setup"));
        let plugin = home.path(".local/share/claude-status/marketplace");
        let hooks: Value = serde_json::from_slice(&fs::read(plugin.join("hooks.json")).unwrap()).unwrap();
        let arguments = hooks["hooks"]["Stop"][0]["hooks"][0]["args"].as_array().unwrap();
        let words: Vec<&str> = arguments.iter().filter_map(Value::as_str).collect();
        (plugin.join("plugin/claude-status"), words.join(" "))
    }

    fn commands(&self) {
        let ours = |arguments: &str| self.time(self.command(&self.binary, arguments), "");
        let cases: [Case; 5] = [
            ("tmux list-panes -a", Box::new(|_| self.time(self.tmux("list-panes -a"), ""))),
            ("list", Box::new(|_| ours("list"))),
            ("list --json", Box::new(|_| ours("list --json"))),
            ("next", Box::new(|_| ours("next"))),
            ("from a change until wait returns", Box::new(|_| self.wait_latency())),
        ];
        compare(&cases, 1);
    }

    fn wait_latency(&self) -> Duration {
        self.time(self.command(&self.binary, "prompt"), "");
        let mut waiter = self.command(&self.binary, "wait --for plan").spawn().unwrap();
        thread::sleep(Duration::from_millis(25));
        let began = Instant::now();
        self.command(&self.binary, "plan").status().unwrap();
        assert!(waiter.wait().unwrap().success());
        began.elapsed()
    }

    /// With 300 sessions in a turn, ten to a pane.
    fn watcher_memory(&mut self) {
        let panes = self.server.run(&["list-panes", "-aF", "#{pane_id}"]);
        let mut claudes = Vec::new();
        for id in panes.lines().cycle().take(300) {
            self.pane = self.server.pane(id);
            claudes.push(std::mem::replace(&mut self.claude, busy_claude(&self.pane)));
            let prompt = r#"{"session_id":"s","cwd":"/p","hook_event_name":"UserPromptSubmit"}"#;
            self.time(self.command(&self.binary, "hook"), prompt);
        }
        thread::sleep(Duration::from_secs(2));
        let processes = stdout_of(Command::new("ps").args(["axwwe", "-o", "pid=,command="]));
        let own = format!("TMUX={},", self.server.socket().display());
        let watcher =
            processes.lines().find(|line| line.contains("claude-status watch ") && line.contains(&own));
        let Some(found) = watcher.and_then(|line| line.split_whitespace().next()) else { return };
        let Ok(memory) = fs::read_to_string(format!("/proc/{found}/smaps_rollup")) else { return };
        let kilobytes = |line: &str| line.split_whitespace().nth(1).unwrap().parse::<u32>().unwrap();
        let field = |name: &str| memory.lines().find(|line| line.starts_with(name)).map(kilobytes).unwrap();
        println!(
            "\nThe watcher of 300 sessions: {} KB of memory of its own, and {} KB with the pages of its program",
            field("Anonymous:"),
            field("Rss:")
        );
    }

    fn command(&self, program: &Path, arguments: &str) -> Command {
        let mut command = self.pane.command(program);
        command
            .args(arguments.split(' '))
            .env("CLAUDE_PID", self.claude.id().to_string())
            .stdout(Stdio::null());
        command
    }

    fn tmux(&self, arguments: &str) -> Command {
        self.command(&self.server.home().tmux().program, arguments)
    }

    /// From starting the process to its end. The input comes through a socket, as it does from Claude Code.
    fn time(&self, mut command: Command, input: &str) -> Duration {
        claude_status::tmux::Server::at(self.server.socket()).pid().unwrap();
        thread::sleep(Duration::from_millis(2));
        let (mut ours, theirs) = UnixStream::pair().unwrap();
        command.stdin(OwnedFd::from(theirs));
        let began = Instant::now();
        let mut child = command.spawn().unwrap();
        drop(command);
        let _ = ours.write_all(input.as_bytes());
        drop(ours);
        assert!(child.wait().unwrap().success());
        began.elapsed()
    }
}

/// A stand-in for Claude Code, with a status file.
fn busy_claude(pane: &Pane) -> Child {
    let claude = pane.command("sleep").arg("3600").spawn().unwrap();
    pane.server().home().write(format!(".claude/sessions/{}.json", claude.id()), r#"{"status":"busy"}"#);
    claude
}

/// The first `baselines` cases are what the others are measured against.
fn compare(cases: &[Case], baselines: usize) {
    let mut samples = vec![Vec::new(); cases.len()];
    for round in 0..ROUNDS {
        cases
            .iter()
            .zip(&mut samples)
            .for_each(|((_, case), times)| times.push(case(round).as_secs_f64() * 1e3));
    }
    samples.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
    for ((name, _), times) in cases.iter().zip(&samples) {
        let ratio = |(base, (name, _)): (&Vec<f64>, &Case)| {
            format!("  {:5.2}x {name}", times[ROUNDS / 2] / base[ROUNDS / 2])
        };
        let ratios: String = samples.iter().zip(cases).take(baselines).map(ratio).collect();
        println!(
            "  {name:34} median {:6.2} ms  p95 {:6.2} ms{ratios}",
            times[ROUNDS / 2],
            times[ROUNDS * 95 / 100]
        );
    }
}
