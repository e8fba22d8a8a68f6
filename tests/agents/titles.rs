//! Which thread a Codex pane takes its outcome from. A shell stands in for the client, and the test for the daemon.

use std::fs;
use std::time::Duration;

use serde_json::{Value, json};
use support::{Home, Pane, Server, stays, wait_for_eq};

const CLIENT: &str = r#"title() { printf '\033]2;%s\007' "$1"; }
echo ready
while read -r line; do eval "$line"; done
"#;

fn server(home: &Home) -> Server {
    home.link_program("codex", "/bin/sh".as_ref());
    home.link_program("spinner", "/bin/sh".as_ref());
    home.write("client", CLIENT);
    let server = Server::start(home);
    server.load_plugin();
    server
}

fn spinning(server: &Server, program: &str, name: &str) -> Pane {
    let pane = server.new_window(program);
    pane.enter(&format!("{program} client"));
    pane.wait_for_text("ready");
    pane.enter(&format!("title '⠋ {name} | project'"));
    pane
}

/// Writes a thread with this name whose turn has just ended.
fn end_turn(home: &Home, number: u8, name: &str, error: Value) {
    end_turn_with_line(home, number, name, error, Value::Null);
}

fn thread_id(number: u8) -> String {
    format!("00000000-0000-7000-8000-{number:012}")
}

/// The same, with one more line within the turn.
fn end_turn_with_line(home: &Home, number: u8, name: &str, error: Value, work: Value) {
    let id = thread_id(number);
    let now = jiff::Timestamp::now().to_string();
    let payloads = [
        json!({ "cwd": home.root() }),
        json!({ "type": "task_started" }),
        work,
        json!({ "type": "task_complete", "error": error }),
    ];
    let lines = payloads.map(|payload| format!("{}\n", json!({ "timestamp": now, "payload": payload })));
    home.write(format!(".codex/sessions/2020/01/02/rollout-2020-01-02T03-04-05-{id}.jsonl"), lines.concat());
    let index = fs::read_to_string(home.path(".codex/session_index.jsonl")).unwrap_or_default();
    home.write(
        ".codex/session_index.jsonl",
        format!("{index}{}\n", json!({ "id": id, "thread_name": name })),
    );
}

#[test]
fn a_pane_takes_only_the_outcome_that_is_proved_to_be_its_own() {
    let home = Home::new();
    let server = server(&home);
    let cases = [("fails", "error"), ("a | b", "done"), ("twin", "done"), ("no thread", "")];
    let panes = cases.map(|(name, _)| spinning(&server, "codex", name));
    let other_program = spinning(&server, "spinner", "fails");
    panes.iter().for_each(|pane| pane.wait_for_badge("running"));
    let failure = || json!({ "message": "scripted failure" });
    let threads = [("fails", failure()), ("a | b", Value::Null), ("twin", failure()), ("twin", Value::Null)];
    for (number, (name, error)) in (1..).zip(threads) {
        end_turn(&home, number, name, error);
    }
    for (pane, (name, _)) in panes.iter().zip(cases) {
        pane.enter(&format!("title '{name} | project'"));
    }
    wait_for_eq("the badges", || panes.each_ref().map(Pane::badge), cases.map(|(_, badge)| badge));
    stays(Duration::from_millis(300), "the other program's badge", || other_program.badge(), "");
}

#[test]
fn a_subagent_counts_before_its_rollout_is_written() {
    let home = Home::new();
    let server = server(&home);
    let pane = spinning(&server, "codex", "lead");
    pane.wait_for_badge("running");
    let call = json!({ "type": "CollabAgentToolCall", "tool": "spawn_agent", "receiver_thread_ids": [thread_id(2)] });
    let now = claude_status::system::now();
    let spawn = json!({ "type": "item_completed", "item": call, "started_at_ms": now });
    end_turn_with_line(&home, 1, "lead", Value::Null, spawn);
    pane.enter("title 'lead | project'");
    pane.wait_for_badge("shells");
    end_turn(&home, 2, "helper", Value::Null);
    pane.wait_for_badge("done");
}

#[test]
#[cfg(target_os = "linux")]
fn the_frames_of_a_spinner_start_no_process_and_wake_no_watcher() {
    use claude_status::system::process;

    support::on_every_tmux(|home| {
        if home.tmux().version == "3.1" {
            return;
        }
        home.folder("gates");
        let server = server(home);
        let pane = spinning(&server, "codex", "work");
        pane.wait_for_badge("running");
        let spin = r#"for i in $(seq 100); do for it in ⠙ ⠹ ⠸ ⠋; do title "$it work | project"; done; done"#;
        pane.enter(&format!("until [ -e gates/go ]; do sleep 0.1; done; {spin}; echo $((6*7))"));
        let is_watcher = |pid: &u32| {
            let home_of = |pid| process::variable(&process::environment(pid), "HOME").map(String::from);
            process::arguments(*pid).get(1).is_some_and(|word| word == "watch")
                && home_of(*pid).as_deref() == home.root().to_str()
        };
        let watcher = process::all_pids().into_iter().find(is_watcher).unwrap();
        let costs = || {
            // The page faults of the children that the server has waited for.
            let stat = fs::read_to_string(format!("/proc/{}/stat", server.pid())).unwrap();
            let faults = stat.rsplit(") ").next().unwrap().split(' ').nth(8).unwrap().to_owned();
            let status = fs::read_to_string(format!("/proc/{watcher}/status")).unwrap();
            (faults, status.lines().find(|line| line.starts_with("voluntary_ctxt")).unwrap().to_owned())
        };
        let has_settled = |before: &(String, String)| {
            std::thread::sleep(Duration::from_millis(1500));
            *before == costs()
        };
        let before = support::wait_for("the watcher to sleep", costs, has_settled);
        home.write("gates/go", "");
        pane.wait_for_text("\n42");
        stays(Duration::from_millis(300), "the costs", costs, before);
    });
}
