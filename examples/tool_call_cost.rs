//! What our hooks add to a tool call inside the real Claude Code. Run it with `scripts/bench tool_call_cost [CALLS]`.
//!
//! One session for each case reads a file over and over. The scripted API lets them take turns, and times each call
//! from its answer to the session's next request. For comparison, one case runs true(1) after each call.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;
use support::{Claude, Home, Reply, Server, repo, stdout_of};

const WARM_UP: usize = 30;
const DEFAULT_CALLS: usize = 400;
const CASES: [&str; 4] =
    ["no hook", "a hook that is true(1)", "as setup installs it", "through the shell script"];

struct Session {
    answers: Sender<Reply>,
    requests: Receiver<Instant>,
    _running: (Claude, Server),
}

fn main() {
    let binary = PathBuf::from(env::var_os("CLAUDE_STATUS_BIN").expect("run this with scripts/bench"));
    let calls = env::args().nth(1).map_or(DEFAULT_CALLS, |count| count.parse().expect("a number of calls"));
    let sessions: [Session; 4] = std::array::from_fn(|case| Session::start(case, &binary, WARM_UP + calls));
    let mut times = CASES.map(|_| Vec::new());
    for call in 0..WARM_UP + calls {
        // In another order each round, so that none always follows the same one.
        let mut order = [0, 1, 2, 3];
        fastrand::shuffle(&mut order);
        for case in order {
            let time = sessions[case].time_call(call);
            if call >= WARM_UP {
                times[case].push(time);
            }
        }
    }

    // A call gets slower as the conversation grows, so each is compared with the same call without a hook.
    let added = |case: usize| {
        median(times[case].iter().zip(&times[0]).map(|(with, without)| with - without).collect())
    };
    println!("A tool call with no hook: median {:.2} ms, over {calls} calls", median(times[0].clone()));
    for (case, name) in CASES.iter().enumerate().skip(1) {
        println!("  {name:26} adds {:5.2} ms  {:5.2}x", added(case), added(case) / added(1));
    }
}

impl Session {
    fn start(case: usize, binary: &Path, calls: usize) -> Self {
        let home = Home::new();
        let (answers, next_answer) = channel();
        let (request_came, requests) = channel();
        let next_answer = Mutex::new(next_answer);
        let claude = Claude::answering(&home, move |_| {
            let _ = request_came.send(Instant::now());
            next_answer.lock().unwrap().recv().unwrap_or_default()
        });
        let claude = match case {
            0 => claude,
            1 => {
                let program =
                    ["/bin/true", "/usr/bin/true"].into_iter().find(|path| Path::new(path).exists());
                let hook = json!([{ "hooks": [{ "type": "command", "command": program, "args": [] }] }]);
                home.write(
                    "true/hooks/hooks.json",
                    json!({ "hooks": { "PostToolBatch": hook } }).to_string(),
                );
                home.write("true/.claude-plugin/plugin.json", r#"{ "name": "true" }"#);
                claude.with_plugin_dir(&home.path("true"))
            }
            2 => {
                stdout_of(home.command(binary).arg("setup"));
                claude
            }
            _ => {
                home.set_env("CLAUDE_STATUS_BIN", binary);
                claude.with_plugin_dir(repo())
            }
        };
        home.write("project/lines.txt", "A line.\n".repeat(calls));
        let server = Server::start(&home);
        let pane = server.pane("%0");
        if case >= 2 {
            stdout_of(pane.command(binary).arg("load"));
        }
        claude.start(&pane, "");
        pane.submit("read");
        requests.recv().unwrap();
        pane.wait_for_badge(if case >= 2 { "running" } else { "" });
        Self { answers, requests, _running: (claude, server) }
    }

    /// In milliseconds.
    fn time_call(&self, call: usize) -> f64 {
        // The session before this one is still drawing.
        sleep(Duration::from_millis(30));
        let input = json!({ "file_path": "lines.txt", "offset": call + 1, "limit": 1 });
        let began = Instant::now();
        self.answers.send(Reply::default().tool(&format!("toolu_{call}"), "Read", input)).unwrap();
        let came = self.requests.recv_timeout(Duration::from_secs(60)).expect("the session has stopped");
        (came - began).as_secs_f64() * 1e3
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
