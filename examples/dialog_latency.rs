//! Measures the time from a permission dialog on the screen to `question` on the window, on the real Claude Code.
//!
//! `scripts/build /tmp/bin && CLAUDE_STATUS_BIN=/tmp/bin/claude-status cargo run --example dialog_latency`
//!
//! With the argument `ssh`, Claude Code runs behind an `sshd` on loopback. That needs root, for a network namespace.

use std::env;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use support::{Claude, Home, Link, PATIENCE, Pane, Reply, Server};

const DIALOGS: usize = 40;

fn main() -> Result<()> {
    let binary =
        env::var_os("CLAUDE_STATUS_BIN").context("set CLAUDE_STATUS_BIN to the binary to measure")?;
    let link = env::args().any(|argument| argument == "ssh").then_some(Link::Ssh);
    ensure!(link.is_none_or(Link::prepare), "cannot start an sshd here");
    let home = Home::new();
    let replies = (0..DIALOGS).map(|number| {
        Reply::default().hold(&format!("dialog{number}")).bash(&format!("toolu_{number}"), "risky-job quick")
    });
    let claude = Claude::scripted(&home, replies).with_plugin();
    home.set_env("CLAUDE_STATUS_BIN", std::fs::canonicalize(binary)?);
    let server = Server::start(&home);
    let pane = server.new_window("work");
    let _client = server.attach();
    server.load_plugin();
    let mut probe = Probe::open(&pane)?;

    let _far = link.map(|link| link.open(&pane));
    claude.release("quick");
    claude.start(&pane, "");
    pane.submit("start the task");
    let mut delays = Vec::new();
    for number in 0..DIALOGS {
        support::wait_for_eq("the count of requests", || claude.requests().len(), number + 1);
        pane.wait_until_gone("Do you want to");
        pane.wait_for_badge("running");
        claude.release(&format!("dialog{number}"));
        delays.push(probe.milliseconds_from_dialog_to_badge()?);
        // A dialog ignores keys at first.
        sleep(Duration::from_millis(600));
        pane.keys(&["Enter"]);
    }

    delays.sort_by(f64::total_cmp);
    let percentile = |percent: usize| delays[(DIALOGS * percent).div_ceil(100) - 1];
    let (p50, p95, worst) = (percentile(50), percentile(95), percentile(100));
    let mut out = io::stdout();
    writeln!(out, "dialog on screen to badge, over {DIALOGS} dialogs (below zero, the badge came first)")?;
    Ok(writeln!(out, "p50 {p50:.1} ms, p95 {p95:.1} ms, worst {worst:.1} ms")?)
}

/// A control-mode client, which can look every millisecond because a look starts no process.
struct Probe {
    tmux: Child,
    answers: io::Lines<BufReader<ChildStdout>>,
    question: String,
}

impl Probe {
    fn open(pane: &Pane) -> Result<Self> {
        pane.server().new_session("probe");
        let mut tmux = pane.server().tmux();
        tmux.args(["-C", "attach-session", "-t", "probe"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut tmux = tmux.spawn()?;
        let answers = BufReader::new(tmux.stdout.take().unwrap()).lines();
        let format = "seen #{?#{C:Do you want to},dialog,} #{@claude_status}";
        Ok(Self { tmux, answers, question: format!("display-message -p -t {} '{format}'", pane.id()) })
    }

    fn milliseconds_from_dialog_to_badge(&mut self) -> Result<f64> {
        let start = Instant::now();
        let (mut dialog, mut badge) = (None, None);
        loop {
            let seen = self.look()?;
            let now = start.elapsed().as_secs_f64() * 1000.0;
            dialog = dialog.or(seen.contains("dialog").then_some(now));
            badge = badge.or(seen.contains("question").then_some(now));
            if let (Some(dialog), Some(badge)) = (dialog, badge) {
                return Ok(badge - dialog);
            }
            ensure!(start.elapsed() < PATIENCE, "no dialog with a badge: {seen}");
            sleep(Duration::from_millis(1));
        }
    }

    fn look(&mut self) -> Result<String> {
        writeln!(self.tmux.stdin.as_ref().unwrap(), "{}", self.question)?;
        self.answers
            .by_ref()
            .map_while(Result::ok)
            .find(|line| line.starts_with("seen "))
            .context("tmux has gone")
    }
}
