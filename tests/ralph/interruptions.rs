//! Cancelling, crashing and resuming.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use claude_status::system::process::Process;
use serde_json::{Value, json};
use support::{Claude, Home, Reply, stdout_of, wait_for, wait_for_some};

use crate::{each_round, outcome, project, ralph, start_until_round, status, worker};

/// The file in the user's state folder that names the loop's processes.
fn record_path(home: &Home) -> PathBuf {
    let files = fs::read_dir(home.path(".local/state/claude-status/ralph")).unwrap();
    files
        .map(|file| file.unwrap().path())
        .find(|path| path.extension().is_some_and(|it| it == "json"))
        .unwrap()
}

fn record(home: &Home) -> Value {
    serde_json::from_slice(&fs::read(record_path(home)).unwrap()).unwrap()
}

fn running_claude(home: &Home) -> Process {
    serde_json::from_value(record(home)["claude"].take()).unwrap()
}

/// A step of the clock changes the start time that is worked out for a process, and so does this.
#[cfg(all(target_os = "linux", not(feature = "portable")))]
#[test]
fn a_step_of_the_wall_clock_hides_no_loop_from_cancel_or_start() {
    let home = project("- [ ] slow\n");
    let _claude = worker(&home);
    let mut first = start_until_round(&home, &[], 1);
    stdout_of(home.command("kill").args(["-STOP", &first.id().to_string()]));
    let mut stepped = record(&home);
    stepped["process"]["started"] = json!(stepped["process"]["started"].as_u64().unwrap() - 3600);
    fs::write(record_path(&home), stepped.to_string()).unwrap();
    assert_eq!(status(&home)["status"], "running");
    assert!(outcome(&mut ralph(&home, &["start"])).1.contains("already running"));
    assert!(stdout_of(&mut ralph(&home, &["cancel"])).contains("Cancelled"));
    assert_eq!(first.wait().unwrap().code(), Some(130));
}

#[test]
fn a_project_has_one_loop_which_cancel_stops_from_any_of_its_folders() {
    let home = project("- [ ] slow\n");
    let _claude = worker(&home);
    home.write("project/.git/HEAD", "");
    let inner = home.folder("project/src");
    let mut first = start_until_round(&home, &[], 1);
    let claude = running_claude(&home);

    let (code, said) = outcome(ralph(&home, &["start", "../RALPH.md", "--fresh"]).current_dir(&inner));
    assert_eq!(code, 1);
    assert!(said.contains("a loop is already running in ~/project"), "{said}");

    assert!(stdout_of(ralph(&home, &["cancel"]).current_dir(&inner)).contains("Cancelled"));
    assert!(!claude.is_alive());
    assert_eq!(first.wait().unwrap().code(), Some(130));
    assert_eq!(each_round(&home, "outcome"), json!(["interrupted"]));
    assert!(status(&home)["totals"]["input_tokens"].as_u64().unwrap() >= 100);
    assert!(outcome(&mut ralph(&home, &["cancel"])).1.contains("no loop is running"));
}

#[test]
fn cancelling_ends_the_command_that_claude_is_running() {
    let home = project("- [ ] a\n");
    home.script("serve", "#!/bin/sh\necho $$ > ~/pid\nexec sleep 600\n");
    let _claude = Claude::scripted(&home, [Reply::default().bash("toolu_1", "serve")]);
    let mut start = ralph(&home, &["start", "--", "--allowedTools", "Bash(serve)"]);
    let mut first = start.stdout(Stdio::null()).spawn().unwrap();
    let pid = wait_for_some("the command", || fs::read_to_string(home.path("pid")).ok()?.trim().parse().ok());
    stdout_of(&mut ralph(&home, &["cancel"]));
    first.wait().unwrap();
    wait_for("the command to end", || Process::find(pid), Option::is_none);
}

#[test]
fn the_lock_outlasts_the_state_file() {
    let home = project("- [ ] slow\n");
    let claude = worker(&home);
    let mut first = start_until_round(&home, &[], 1);
    fs::rename(home.path("project/.claude"), home.path("cleaned")).unwrap();
    assert!(outcome(&mut ralph(&home, &["start"])).1.contains("already running"));
    claude.release("slow");
    assert!(first.wait().unwrap().success());
    assert_eq!(status(&home)["status"], "completed");
}

#[test]
fn after_a_crash_it_resumes_with_its_rounds_and_flags() {
    let home = project("- [ ] quick\n- [ ] slow\n");
    let claude = worker(&home);
    let mut first = start_until_round(&home, &["--model=claude-sonnet-4-5", "--max-iterations=4"], 2);
    let orphan = running_claude(&home);
    first.kill().unwrap();
    first.wait().unwrap();
    assert_eq!(status(&home)["status"], "interrupted");
    if cfg!(target_os = "linux") {
        wait_for("Claude to end with its loop", || orphan.is_alive(), |is_alive| !is_alive);
    }

    let mut second = start_until_round(&home, &[], 3);
    assert!(!orphan.is_alive());
    claude.release("slow");
    assert!(second.wait().unwrap().success());
    assert_eq!(each_round(&home, "outcome"), json!(["finished", "interrupted", "finished"]));
    assert_eq!(each_round(&home, "model")[2], "claude-sonnet-4-5");
    assert_eq!(status(&home)["last_round"], 4);
}
