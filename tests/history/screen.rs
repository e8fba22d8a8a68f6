//! The monitors by keys and screen, in a real tmux.

use std::fs;

use serde_json::json;
use support::{Pane, stdout_of, wait_for_eq};

use crate::fixture::*;

#[test]
fn keys_hide_and_show_each_kind_of_event() {
    let (_server, pane) = on_screen(&sample_home(), "monitor session 1111", 80, 40);
    wait_for_all(&pane, &["q quit", "Add health endpoint", "out 885"]);
    let kinds = [
        ("p", "❯ Add a health"),
        ("t", "Three steps"),
        ("c", "▸ Bash"),
        ("r", "✗ Exit code"),
        ("a", "● The route"),
    ];
    for (key, text) in kinds {
        pane.wait_for_text(text);
        pane.keys(&[key]);
        pane.wait_until_gone(text);
    }
    pane.keys(&["t", "?"]);
    wait_for_all(&pane, &["Keys", "t  [x] thinking", "c  [ ] tools"]);
}

#[test]
fn the_stream_follows_the_file_and_holds_still_while_scrolled() {
    let home = empty_home();
    let prompts: Vec<_> = (0..60).map(|number| prompt(&format!("question {number}."))).collect();
    let path = transcript(&home, "s", &prompts);
    let (_server, pane) = on_screen(&home, "monitor session s", 80, 20);
    pane.wait_for_text("question 59.");

    let split = jsonl(&[prompt("in two halves")]);
    append(&path, &format!("{}not json\n{}", jsonl(&[prompt("whole")]), &split[..30]));
    pane.wait_for_text("whole");
    append(&path, &split[30..]);
    pane.wait_for_text("in two halves");

    pane.keys(&["g"]);
    pane.wait_for_text("question 0.");
    append(&path, &jsonl(&[prompt("while away")]));
    wait_for_all(&pane, &["63 prompts", "question 0.", "paused"]);
    pane.keys(&["G"]);
    pane.wait_for_text("while away");

    transcript(&home, "s", &[prompt("rewritten")]);
    wait_for_all(&pane, &["rewritten", "1 prompt"]);
}

#[test]
fn a_project_s_monitor_waits_for_a_conversation_and_moves_to_the_next() {
    let home = empty_home();
    let project = home.folder("code");
    let (_server, pane) = on_screen(&home, "monitor session code", 80, 24);
    pane.wait_for_text("No conversation yet");
    for name in ["earlier", "later"] {
        let mut line = prompt(&format!("the {name} one"));
        line["cwd"] = json!(project);
        let folder = claude_status::agent::claude::history::project_name(&project);
        home.write(format!(".claude/projects/{folder}/{name}.jsonl"), jsonl(&[line]));
        pane.wait_for_text(&format!("the {name} one"));
    }
}

#[test]
fn tasks_keep_their_final_picture() {
    let home = empty_home();
    let (_server, pane) = on_screen(&home, "monitor tasks --list work", 80, 24);
    pane.wait_for_text("No tasks yet");
    let write = |id: u8, status: &str| {
        home.write(
            format!(".claude/tasks/work/{id}.json"),
            json!({ "subject": format!("Step {id}"), "status": status }).to_string(),
        )
    };
    write(1, "completed");
    write(2, "pending");
    pane.wait_for_text("1/2 50%");
    write(2, "completed");
    pane.wait_for_text("2/2 100%");
    fs::remove_dir_all(home.path(".claude/tasks/work")).unwrap();
    wait_for_all(&pane, &["list removed", "2/2 100%", "Step 1", "Step 2"]);
    write(3, "pending");
    pane.wait_for_text("Step 3");
    pane.wait_until_gone("Step 1");
}

#[test]
fn a_running_subagent_s_time_runs_however_its_session_is_found() {
    let home = empty_home();
    let file = transcript(&home, "s", &[prompt("delegate")]);
    let mut task = prompt("count the sheep");
    task["timestamp"] = json!(jiff::Timestamp::now());
    transcript(&home, "s/subagents/agent-a", &[task]);
    let targets = ["--project /code/app", "s", file.to_str().unwrap()];
    let server = support::Server::start(&home);
    for target in targets {
        let pane = server.new_window("monitor");
        pane.enter(&format!("claude-sessions monitor agents {target}"));
        let first = pane.wait_for_text("◐ running");
        support::wait_for("the time to change", || pane.screen(), |screen| *screen != first);
    }
}

#[test]
fn activity_can_stay_open() {
    let home = sample_home();
    let (_server, pane) = on_screen(&home, "activity --watch", 80, 24);
    pane.wait_for_text("4 sessions");
    transcript(&home, "new", &[prompt("hello")]);
    pane.wait_for_text("5 sessions");
}

#[test]
fn every_view_survives_any_size() {
    let home = sample_home();
    stdout_of(home.command("git").args(["init", "-q"]));
    let views = [
        ("monitor session 2222 --preset debug", "survey"),
        ("monitor tasks 1111 --preset debug", "Tasks"),
        ("monitor agents 2222 --preset debug", "1 subagent"),
        ("monitor git . --preset debug", "no commits"),
        ("activity --watch", "Activity"),
    ];
    let (server, pane) = on_screen(&home, "--version; clear", 80, 24);
    for (view, text) in views {
        pane.enter(&format!("clear; claude-sessions {view}; echo ended $?"));
        pane.wait_for_text("q quit");
        for [width, height] in [["1", "1"], ["9", "3"], ["40", "6"], ["80", "24"]] {
            server.run(&["resize-window", "-t", "%0", "-x", width, "-y", height]);
            let size =
                || stdout_of(home.command("sh").args(["-c", "stty size < $0", &pane.expand("#{pane_tty}")]));
            wait_for_eq("the terminal's size", size, format!("{height} {width}"));
        }
        pane.wait_for_text(text);
        pane.keys(&["q"]);
        pane.wait_for_text("ended 0");
    }
}

#[test]
fn no_color_is_obeyed() {
    let has_colour = |pane: &Pane| {
        pane.wait_for_text("q quit");
        regex::Regex::new(r"\x1b\[(\d+;)*3[0-8]").unwrap().is_match(&pane.styled_screen())
    };
    let (plain, coloured) = (sample_home(), sample_home());
    plain.set_env("NO_COLOR", "1");
    assert!(!has_colour(&on_screen(&plain, "monitor session 1111", 80, 24).1));
    assert!(has_colour(&on_screen(&coloured, "monitor session 1111", 80, 24).1));
}

#[test]
fn the_terminal_is_restored_after_a_key_or_a_signal() {
    let home = sample_home();
    let script = "#!/bin/sh\nstty -g > before\nsh -c 'echo $$ > pid; exec claude-sessions monitor session 1111'\n\
                  stty -g | cmp - before && echo restored $1\n";
    home.script("watch-once", script);
    let (_server, pane) = on_screen(&home, "--version", 80, 24);
    for ending in ["q", "C-c", "-TERM", "-HUP"] {
        pane.enter(&format!("watch-once {ending}"));
        pane.wait_for_text("q quit");
        if ending.starts_with('-') {
            stdout_of(home.command("sh").args(["-c", "kill $0 $(cat pid)", ending]));
        } else {
            pane.keys(&[ending]);
        }
        pane.wait_for_text(&format!("restored {ending}"));
        assert_eq!(pane.expand("#{alternate_on}#{cursor_flag}"), "01");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_idle_monitor_never_wakes() {
    let home = sample_home();
    stdout_of(home.command("git").args(["init", "-q", "repo"]));
    for view in ["session 1111", "git repo", "tasks"] {
        let server = support::Server::start(&home);
        let pane = server.pane("%0");
        pane.enter(&format!("exec claude-sessions monitor {view}"));
        pane.wait_for_text("q quit");
        let threads = format!("/proc/{}/task", pane.expand("#{pane_pid}"));
        let switches = || {
            let status =
                |thread: fs::DirEntry| fs::read_to_string(thread.path().join("status")).unwrap_or_default();
            let all: String = fs::read_dir(&threads).unwrap().flatten().map(status).collect();
            all.lines().filter(|line| line.contains("ctxt_switches")).collect::<String>()
        };
        let over_a_second = || {
            let before = switches();
            std::thread::sleep(std::time::Duration::from_secs(1));
            (before, switches())
        };
        support::wait_for("a second with no wake-up", over_a_second, |(before, after)| before == after);
    }
}

#[test]
fn composed_emoji_spill_into_no_other_row() {
    support::on_every_tmux(|home| {
        let prompts: Vec<_> =
            (0..3).map(|row| prompt(&format!("row{row} {} end", "👩‍💻❤️".repeat(14)))).collect();
        transcript(home, "s", &prompts);
        let (_server, pane) = on_screen(home, "monitor session s", 80, 24);
        let screen = pane.wait_for_text("q quit");
        let is_whole = |row: &&str| row.starts_with("12:00:00 ❯ row") && row.ends_with(" end");
        assert_eq!(screen.lines().filter(is_whole).count(), 3, "{screen}");
        assert_hides(&screen, &["\u{200d}", "\u{fe0f}"]);
    });
}
