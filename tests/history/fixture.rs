//! Homes with a history in them, and lines to build one from.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use support::{Home, Pane, Server, repo, stdout_of, wait_for};

pub const HEALTH: &str = "11111111-1111-4111-8111-111111111111";
pub const NOON: &str = "2026-06-01T12:00:00.000Z";

pub fn samples() -> PathBuf {
    repo().join("tests/samples")
}

pub fn empty_home() -> Home {
    let home = Home::new();
    home.set_env("TZ", "UTC");
    home
}

pub fn sample_home() -> Home {
    let home = empty_home();
    stdout_of(home.command("cp").arg("-R").arg(samples()).arg(".claude"));
    home
}

pub fn run(home: &Home, line: &str) -> String {
    stdout_of(home.command("claude-sessions").args(line.split(' ')))
}

pub fn run_json(home: &Home, line: &str) -> Value {
    serde_json::from_str(&run(home, &format!("{line} --json"))).unwrap()
}

pub fn complaint(home: &Home, line: &str) -> String {
    let output = home.command("claude-sessions").args(line.split(' ')).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

/// Runs the command at a shell in a window of this size. Keep the server for as long as the pane.
pub fn on_screen(home: &Home, line: &str, width: u16, height: u16) -> (Server, Pane) {
    let server = Server::start(home);
    server.run(&["resize-window", "-t", "%0", "-x", &width.to_string(), "-y", &height.to_string()]);
    let pane = server.pane("%0");
    pane.wait_for_text("shell>");
    pane.enter(&format!("claude-sessions {line}"));
    (server, pane)
}

pub fn prompt(text: &str) -> Value {
    let message = json!({ "role": "user", "content": text });
    json!({ "type": "user", "uuid": text, "timestamp": NOON, "cwd": "/code/app", "message": message })
}

pub fn reply(id: &str, output: u64, block: Value) -> Value {
    let usage = json!({ "input_tokens": 1, "output_tokens": output });
    let message = json!({ "id": id, "model": "claude-opus-5-6", "content": [block], "usage": usage });
    json!({ "type": "assistant", "timestamp": NOON, "cwd": "/code/app", "message": message })
}

pub fn says(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

pub fn jsonl(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

pub fn transcript(home: &Home, name: &str, lines: &[Value]) -> PathBuf {
    home.write(format!(".claude/projects/-code-app/{name}.jsonl"), jsonl(lines))
}

pub fn append(path: &Path, text: &str) {
    File::options().append(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
}

pub fn tokens(totals: &Value) -> [u64; 4] {
    let names = ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
    names.map(|name| totals[name].as_u64().unwrap())
}

#[track_caller]
pub fn assert_shows(text: &str, expected: &[&str]) {
    for part in expected {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

/// Returns the first screen that has all of these. One of them alone may be on a frame that is only half drawn.
#[track_caller]
pub fn wait_for_all(pane: &Pane, expected: &[&str]) -> String {
    let has_all = |screen: &String| expected.iter().all(|part| screen.contains(part));
    wait_for(&format!("{expected:?} on the screen"), || pane.screen(), has_all)
}

#[track_caller]
pub fn assert_hides(text: &str, unwanted: &[&str]) {
    for part in unwanted {
        assert!(!text.contains(part), "{part:?} in:\n{text}");
    }
}
