//! `claude-sessions ralph` and `monitor ralph`, with the real Claude Code.

#![cfg(feature = "sessions")]

mod cloned;
mod endings;
mod input;
mod interruptions;
mod limits;
mod screen;

use std::fs;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use support::{Claude, Home, Reply, Request, claude_sessions, stdout_of, wait_for};

const FILE: &str = "project/RALPH.md";
const STATE: &str = "project/.claude/ralph-state.json";

/// A project with this checklist, whose loop does not pause.
fn project(checklist: &str) -> Home {
    let home = Home::new();
    home.write(FILE, checklist);
    configure(&home, "pause = 0");
    home
}

/// A project whose `claude` prints its arguments as its error.
fn with_stand_in(checklist: &str) -> Home {
    let home = project(checklist);
    home.script("claude", "#!/bin/sh\necho \"$*\" >&2\nexit 1\n");
    home
}

#[track_caller]
fn assert_refused(home: &Home, args: &[&str], complaint: &str) {
    let (code, said) = outcome(&mut ralph(home, args));
    assert!(code != 0 && said.contains(complaint), "{code}: {said}");
}

fn configure(home: &Home, keys: &str) {
    home.write(".config/claude-status/config.toml", format!("[ralph]\n{keys}\n"));
}

/// A model that ticks one box a round. For the task `slow` it first waits for the gate of that name.
fn worker(home: &Home) -> Claude {
    let file = home.path(FILE);
    Claude::answering(home, move |request| {
        let text = fs::read_to_string(&file).unwrap();
        let task = text.lines().find(|line| line.contains("[ ]")).unwrap_or_default();
        if is_opening(request) {
            Reply::default().tool("toolu_read", "Read", json!({ "file_path": file }))
        } else if request.news().contains("toolu_read") {
            let edit =
                json!({ "file_path": file, "old_string": task, "new_string": task.replace("[ ]", "[x]") });
            let reply = Reply::default().tool("toolu_edit", "Edit", edit);
            if task.ends_with("slow") { reply.hold("slow") } else { reply }
        } else {
            Reply::text("Ticked one.")
        }
    })
}

fn is_opening(request: &Request) -> bool {
    request.body["messages"].as_array().unwrap().iter().all(|message| message["role"] != "assistant")
}

fn ralph(home: &Home, args: &[&str]) -> Command {
    let mut command = home.command(claude_sessions());
    command.arg("ralph").args(args).current_dir(home.path("project"));
    command
}

/// The exit code, and all that was printed.
fn outcome(command: &mut Command) -> (i32, String) {
    let output = command.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn status(home: &Home) -> Value {
    serde_json::from_str(&stdout_of(&mut ralph(home, &["status", "--json"]))).unwrap()
}

/// One field of each round.
fn each_round(home: &Home, field: &str) -> Value {
    status(home)["rounds"].as_array().unwrap().iter().map(|round| round[field].clone()).collect()
}

/// Starts a [`worker`]'s loop, and returns when this round is held up.
fn start_until_round(home: &Home, args: &[&str], number: usize) -> Child {
    let child = ralph(home, &["start"]).args(args).stdout(Stdio::null()).spawn().unwrap();
    wait_for("the round", || status(home), |status| status["rounds"][number - 1]["tools"]["Read"] == 1);
    child
}
