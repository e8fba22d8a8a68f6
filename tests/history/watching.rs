//! Views that follow files, under each way of watching and with few resources.

use serde_json::json;
use support::{Home, Pane, Server, stdout_of};

use crate::fixture::*;

/// More folders than FSEvents takes, and than there are file descriptors under `ulimit -n 256`.
const MANY: usize = 300;

fn crowded_home() -> Home {
    let home = empty_home();
    for number in 0..MANY {
        let mut line = prompt(&format!("question {number}"));
        line["cwd"] = json!(format!("/p{number}"));
        home.write(format!(".claude/projects/-p{number}/s{number}.jsonl"), jsonl(&[line]));
        home.write(format!("repo/folder{number}/file"), "a\n");
    }
    stdout_of(home.command("sh").args(["-ec", "cd repo; git init -q; git add ."]));
    home
}

/// Opens each view through `wrapper`, and checks that it notices changes. Returns the panes, still open.
fn every_view_follows(home: &Home, server: &Server, wrapper: &str) -> [Pane; 4] {
    let views = ["pick --all", "activity --watch", "monitor git repo", "monitor session s7"];
    let panes = views.map(|view| {
        let pane = server.new_window("view");
        pane.enter(&format!("ulimit -n 256; exec {wrapper} claude-sessions {view}"));
        pane
    });
    let [picker, activity, git, session] = &panes;
    picker.wait_for_text("question");
    picker.keys(&["fresh"]);
    picker.wait_until_gone("question");
    activity.wait_for_text("300 sessions");
    git.wait_for_text("300 staged");
    session.wait_for_text("question 7");

    let mut line = prompt("in a new folder");
    line["timestamp"] = json!(jiff::Timestamp::now());
    line["cwd"] = json!("/fresh");
    let fresh = home.write(".claude/projects/-fresh/new.jsonl", jsonl(&[line]));
    picker.wait_for_text("in a new folder");
    activity.wait_for_text("301 sessions");
    append(&fresh, &jsonl(&[json!({ "type": "ai-title", "aiTitle": "retitled" })]));
    picker.wait_for_text("retitled");

    append(&home.path(".claude/projects/-p7/s7.jsonl"), &jsonl(&[reply("m", 1, says("an answer"))]));
    session.wait_for_text("an answer");
    home.write("repo/folder299/file", "b\n");
    git.wait_for_text("1 unstaged");
    panes
}

#[test]
fn views_follow_hundreds_of_folders_with_few_file_descriptors() {
    let home = crowded_home();
    every_view_follows(&home, &Server::start(&home), "");
}

#[test]
fn they_do_when_only_a_few_roots_are_watched_as_on_macos() {
    let home = crowded_home();
    every_view_follows(&home, &Server::start(&home), "env CLAUDE_SESSIONS_WATCH=roots");
}

#[cfg(target_os = "linux")]
#[test]
fn they_do_when_the_kernel_refuses_an_inotify_instance_or_more_watches() {
    for (limit, value) in [("instances", 0), ("watches", 2)] {
        let home = crowded_home();
        let script =
            format!("#!/bin/sh -e\necho {value} > /proc/sys/user/max_inotify_{limit}\nexec \"$@\"\n");
        home.script("limited", &script);
        // A user namespace has limits of its own. Where there is none to be had, the fallback is asked for by name.
        let can_limit = home.command("unshare").args(["-Ur", "limited", "true"]).output();
        let wrapper = match can_limit {
            Ok(output) if output.status.success() => "unshare -Ur limited",
            _ => "env CLAUDE_SESSIONS_WATCH=poll",
        };
        every_view_follows(&home, &Server::start(&home), wrapper);
    }
}
