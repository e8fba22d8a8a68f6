//! The event that any agent can send, and agents that run each other. A shell script stands in for the agent.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;
use support::{Home, Pane, Server, stays, stdout_of};

/// Runs each line that is typed. `say EVENT [FIELDS]` sends an event.
const AGENT: &str = r#"#!/bin/sh
say() { echo "{\"agent\":\"mine\",\"pid\":$$,\"event\":\"$1\"$2}" | claude-status event; }
echo "agent $$ is ready"
while read -r line; do eval "$line"; done
"#;
const CLAUDE_PROMPT: &str =
    r#"echo '{"hook_event_name":"UserPromptSubmit","session_id":"s"}' | claude-status hook"#;
const QUIET: Duration = Duration::from_millis(500);

fn start(home: &Home, command: &str) -> Pane {
    home.script("mine", AGENT);
    let server = Server::start(home);
    server.load_plugin();
    let pane = server.new_window("agent");
    pane.enter(command);
    pane.wait_for_text("is ready");
    pane
}

/// A shell whose command line makes it look like that agent.
fn start_as(home: &Home, agent: &str) -> Pane {
    home.link_program(agent, "/bin/sh".as_ref());
    start(home, &format!("{agent} bin/mine"))
}

fn json_of(pane: &Pane, program: &str, arguments: &[&str]) -> Value {
    serde_json::from_str(&stdout_of(pane.command(program).args(arguments))).unwrap()
}

#[test]
fn the_list_names_an_agent_that_is_not_claude() {
    let pane = start(&Home::new(), "mine");
    pane.enter(r#"say question ',"detail":"shell"'"#);
    pane.wait_for_badge("question");
    let table = stdout_of(pane.command("claude-status").arg("list"));
    assert!(table.ends_with("  mine, shell"), "{table}");
}

#[test]
fn each_event_has_its_badge_and_a_crash_clears_it() {
    let pane = start(&Home::new(), "mine");
    for (line, badge) in [
        ("say running", "running"),
        (r#"say question ',"detail":"shell"'"#, "question"),
        ("say running", "running"),
        ("say plan", "plan"),
        ("say interrupted", ""),
        ("say done", "done"),
        ("say error", "error"),
        (r#"say done ',"tasks":2'"#, "shells"),
        ("say start", ""),
        ("say running", "running"),
    ] {
        pane.enter(line);
        pane.wait_for_badge(badge);
    }
    assert_eq!(json_of(&pane, "claude-status", &["list", "--json"])[0]["agent"], "mine");
    pane.enter("kill -9 $$");
    pane.wait_for_badge("");
}

#[test]
fn a_bad_event_says_what_is_wrong_and_fails_nothing() {
    let pane = start(&Home::new(), "mine");
    let pid = std::process::id();
    for (json, cause) in [
        ("nonsense".to_owned(), "not JSON"),
        (format!(r#"{{"pid":{pid},"event":"done"}}"#), r#""agent""#),
        (format!(r##"{{"agent":"#(date)","pid":{pid},"event":"done"}}"##), r#""agent""#),
        (format!(r#"{{"agent":"a","pid":{pid},"event":"over"}}"#), r#""event" must be one of"#),
        (r#"{"agent":"a","event":"done"}"#.to_owned(), r#""pid""#),
        (r#"{"agent":"a","pid":99999999,"event":"done"}"#.to_owned(), "no process 99999999"),
    ] {
        let mut command = pane.command("claude-status");
        command.arg("event").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(json.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stdout.is_empty());
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{json}: {output:?}");
    }
    assert_eq!(pane.badge(), "");
}

#[test]
fn an_agent_that_another_runs_leaves_the_badge_alone() {
    let pane = start(&Home::new(), "mine");
    pane.enter("say running");
    pane.wait_for_badge("running");
    pane.enter("printf 'say question\\necho inner $((1+1))\\nsleep 60\\n' | mine");
    pane.wait_for_text("inner 2");
    stays(QUIET, "the badge", || pane.badge(), "running");
}

#[test]
fn so_does_one_that_is_run_by_an_agent_without_hooks() {
    let pane = start_as(&Home::new(), "copilot");
    pane.enter("printf 'say question\\necho inner $((1+1))\\nsleep 60\\n' | mine");
    pane.wait_for_text("inner 2");
    stays(QUIET, "the badge", || pane.badge(), "");
}

#[test]
fn claude_codes_hook_is_silent_when_another_agent_runs_it() {
    let pane = start_as(&Home::new(), "codex");
    // The variable is that of a Claude Code which has started this agent.
    pane.enter(&format!("{CLAUDE_PROMPT}; export CLAUDE_PID=$PPID; {CLAUDE_PROMPT}; echo sent $((1+1))"));
    pane.wait_for_text("sent 2");
    stays(QUIET, "the badge", || pane.badge(), "");
}

#[test]
fn claude_sessions_does_not_take_it_for_claude() {
    let home = Home::new();
    let pane = start(&home, "mine");
    pane.enter(r#"say done ',"session":"11111111-1111-4111-8111-111111111111"'"#);
    pane.wait_for_badge("done");
    assert_eq!(json_of(&pane, "claude-sessions", &["ls", "--json"]), Value::Array(Vec::new()));
    for arguments in
        [&["send", pane.id(), "echo typed"][..], &["answer", pane.id(), "yes"], &["kill", pane.id()]]
    {
        let output = pane.command("claude-sessions").args(arguments).output().unwrap();
        assert!(!output.status.success(), "{arguments:?}");
    }
    assert!(!pane.screen().contains("typed"));
    assert_eq!(pane.badge(), "done");
}
