//! Judges a window's badge at each checkpoint, and every value that its session gave it on the way there.
//!
//! The values come from the session's trace. A tmux hook could note them too, but would change how they are delivered.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant};

use claude_status::{badge, system, tmux};
use support::Pane;

/// Room for a loaded machine, but less than the six seconds after which Claude Code notifies of a dialog.
const SETTLE: Duration = Duration::from_secs(4);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

pub struct Judge {
    pane: Pane,
    /// The traces of the sessions that the pane has shown, each with the lines that the scenario adds to it.
    traces: BTreeMap<PathBuf, Vec<String>>,
    /// What the user has done.
    actions: Vec<String>,
    judged_until: i64,
}

impl Judge {
    pub fn new(pane: &Pane) -> Self {
        let folder = pane.server().home().folder("traces");
        pane.server().run(&["set-option", "-g", "@claude_trace", folder.to_str().unwrap()]);
        Self { pane: pane.clone(), traces: BTreeMap::new(), actions: Vec::new(), judged_until: 0 }
    }

    pub fn note_action(&mut self, action: &str) {
        self.actions.push(format!("{} user {action}", system::moment().0));
    }

    /// The badge must become one of the accepted, and stay so for `steady`.
    pub fn check(&mut self, name: &str, accepted: &str, steady: Duration) -> Result<(), String> {
        let states: Vec<&str> = accepted.split('|').collect();
        let settled = self.settle(&states, steady);
        let (values, now) = (self.values_since(self.judged_until), system::moment().0);
        self.judged_until = now;
        if let Some((trace, badge)) = self.shown_session() {
            let lines = self.traces.entry(trace).or_default();
            // Otherwise the badge is that of another pane of the window.
            if settled.is_err() || states.contains(&badge) {
                lines.push(format!("{now} expect {accepted} {name}"));
            }
        }
        settled?;
        if done_is_earned(&values, &states) { Ok(()) } else { Err(format!("done flashed in {values:?}")) }
    }

    /// The traces of the sessions that were judged, in the format of tests/traces, with time counted from the first.
    pub fn recording(&self) -> String {
        let moment_of = |line: &String| line.split(' ').next().unwrap().parse::<i64>().unwrap();
        let mut sessions: Vec<Vec<String>> = Vec::new();
        for (path, checkpoints) in &self.traces {
            let mut lines: Vec<String> =
                fs::read_to_string(path).unwrap().lines().map(String::from).collect();
            let start = moment_of(&lines[0]);
            lines.extend(
                checkpoints.iter().chain(self.actions.iter().filter(|it| moment_of(it) > start)).cloned(),
            );
            lines.sort_by_key(moment_of);
            sessions.push(lines);
        }
        sessions.sort_by_key(|lines| moment_of(&lines[0]));
        let lines = sessions.concat();
        let zero = lines.first().map_or(0, moment_of);
        let rebase = |line: &String| match line.split(' ').collect::<Vec<_>>()[1..] {
            ["start", booted, born] => {
                let (booted, born) =
                    (booted.parse::<i64>().unwrap() + zero, born.parse::<i64>().unwrap() - zero);
                format!("{} start {booted} {born}\n", moment_of(line) - zero)
            }
            ref rest => format!("{} {}\n", moment_of(line) - zero, rest.join(" ")),
        };
        lines.iter().map(rebase).collect()
    }

    fn settle(&self, accepted: &[&str], steady: Duration) -> Result<(), String> {
        let start = Instant::now();
        let mut right_since: Option<(Instant, i64)> = None;
        loop {
            let is_overdue = start.elapsed() > SETTLE;
            let shown = self.pane.expand("#{?@claude_status,#{@claude_status},none}");
            let meanwhile = right_since.map(|(_, moment)| self.values_since(moment)).unwrap_or_default();
            match [shown].into_iter().chain(meanwhile).find(|state| !accepted.contains(&state.as_str())) {
                Some(wrong) if is_overdue => {
                    return Err(format!("expected {}, got {wrong}", accepted.join(" or ")));
                }
                Some(_) => right_since = None,
                None if right_since.get_or_insert((Instant::now(), system::moment().0)).0.elapsed()
                    >= steady =>
                {
                    return Ok(());
                }
                None => {}
            }
            sleep(POLL_INTERVAL.max(if right_since.is_some() { steady / 3 } else { Duration::ZERO }));
        }
    }

    /// The trace and the badge of the session that the pane shows.
    fn shown_session(&self) -> Option<(PathBuf, &'static str)> {
        let server = tmux::Server::at(self.pane.server().socket());
        let pane = badge::Pane {
            server,
            server_pid: self.pane.server().pid() as u32,
            id: self.pane.id().parse().unwrap(),
        };
        let record = pane.record()?;
        Some((record.trace.clone()?, record.badge().map_or("none", |badge| badge.name())))
    }

    fn values_since(&self, moment: i64) -> Vec<String> {
        let trace =
            self.shown_session().and_then(|(path, _)| fs::read_to_string(path).ok()).unwrap_or_default();
        let value = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
            [at, "badge", state] if at.parse::<i64>().unwrap() > moment => Some(state.to_owned()),
            _ => None,
        };
        trace.lines().filter_map(value).collect()
    }
}

/// `done` may appear only on the way to a checkpoint that accepts it, and no work may follow it there.
fn done_is_earned(values: &[impl AsRef<str>], accepted: &[&str]) -> bool {
    let mut from_done = values.iter().map(AsRef::as_ref).skip_while(|state| *state != "done");
    from_done.next().is_none() || accepted.contains(&"done") && from_done.all(|state| state == "none")
}

#[test]
fn even_the_briefest_done_between_two_turns_is_caught() {
    assert!(done_is_earned(&["running", "done"], &["done"]));
    assert!(!done_is_earned(&["running", "done", "running", "done"], &["done"]));
    assert!(!done_is_earned(&["done", "shells"], &["shells"]));
}
