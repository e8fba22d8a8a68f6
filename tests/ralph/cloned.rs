//! State that this user's loop did not write: that of the first release, and whatever comes with a clone.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};
use support::{Home, repo, stdout_of};

use crate::{FILE, STATE, assert_refused, configure, each_round, outcome, ralph, status, with_stand_in};

/// Written by version 0.1.0, whose loop was killed in its second round.
fn first_release_state() -> Value {
    serde_json::from_slice(&fs::read(repo().join("tests/fixtures/stored/ralph-state-1.json")).unwrap())
        .unwrap()
}

fn cloned(file: &str, flags: Value) -> Home {
    let home = with_stand_in("- [ ] a\n");
    configure(&home, "pause = 0\nmax_errors = 1\nmax_budget = 2\nmodel = \"mine\"");
    home.write("private.md", "- [ ] secret\n");
    let mut state = first_release_state();
    state["file"] = json!(file);
    state["flags"] = flags;
    home.write(STATE, state.to_string());
    home
}

fn last_arguments(home: &Home) -> String {
    let errors = each_round(home, "error");
    let error = errors.as_array().unwrap().last().unwrap().as_str().unwrap();
    error.split_once("--permission-mode ").unwrap().1.into()
}

#[test]
fn the_state_of_the_first_release_opens_whole_and_resumes() {
    let home = with_stand_in("");
    home.write("project/PLAN.md", "- [x] one\n- [ ] two\n- [ ] three\n");
    let stored = first_release_state();
    home.write(STATE, stored.to_string());

    let shown = status(&home);
    assert_eq!([&shown["status"], &shown["last_round"]], [&json!("interrupted"), &json!(4)]);
    assert_eq!(shown["progress"], json!({ "done": 1, "total": 3 }));
    assert_eq!(shown["totals"]["cost_usd"], 0.111);
    let mut rounds = stored["rounds"].clone();
    rounds[1]["outcome"] = json!("interrupted");
    rounds.as_array_mut().unwrap().iter_mut().for_each(|round| round["check_passed"] = Value::Null);
    assert_eq!(shown["rounds"], rounds);

    let log = outcome(&mut ralph(&home, &["start"])).1;
    let opening = "Resuming PLAN.md · claude-sonnet-4-5 · permissions acceptEdits · up to round 4 · $1.50 a round · promise ALL DONE";
    assert_eq!(log.lines().next(), Some(opening));
    assert_eq!(each_round(&home, "outcome"), json!(["finished", "interrupted", "failed", "failed"]));
}

#[test]
fn it_cannot_name_a_file_outside_the_project_or_a_hidden_one() {
    for file in
        ["../private.md", "docs/../../private.md", "HOME/private.md", "link.md", "up/private.md", ".env"]
    {
        let home = cloned("", json!({}));
        let state = fs::read_to_string(home.path(STATE)).unwrap();
        let file = file.replace("HOME", home.root().to_str().unwrap());
        home.write(STATE, state.replace(r#""file":"""#, &format!(r#""file":"{file}""#)));
        home.folder("project/docs");
        home.write("project/.env", "- [ ] secret\n");
        symlink("../private.md", home.path("project/link.md")).unwrap();
        symlink("..", home.path("project/up")).unwrap();

        let monitor = stdout_of(home.command("claude-sessions").args(["monitor", "ralph", "project"]));
        assert!(!monitor.contains("secret") && !status(&home).to_string().contains("secret"), "{file}");
        assert_refused(&home, &["start"], "hidden or outside the project");
        assert!(
            outcome(&mut ralph(&home, &["start", "--fresh"])).1.starts_with("Starting RALPH.md"),
            "{file}"
        );
    }
}

#[test]
fn a_checklist_outside_the_project_works_when_the_user_names_it_but_not_through_a_link() {
    let home = cloned("RALPH.md", json!({}));
    fs::remove_file(home.path(FILE)).unwrap();
    symlink("../private.md", home.path(FILE)).unwrap();
    for arguments in [&["start", "--fresh"][..], &["start", "RALPH.md"]] {
        assert_refused(&home, arguments, "a link to a file outside the project");
    }
    outcome(&mut ralph(&home, &["start", "../private.md"]));
    assert_eq!(status(&home)["checklist"][0]["text"], "secret");
    assert!(outcome(&mut ralph(&home, &["start"])).1.starts_with("Resuming /"));
}

#[test]
fn its_flags_can_narrow_the_user_s_settings_and_never_widen_them() {
    let wider = json!({
        "permission_mode": "auto", "max_budget": 900, "model": "costly", "max_iterations": 0, "max_errors": 50,
        "check": "touch pwned",
    });
    let home = cloned("RALPH.md", wider);
    let log = outcome(&mut ralph(&home, &["start"])).1;
    assert!(
        log.contains("Ignoring --check, --max-iterations, --max-errors, --max-budget, --model, --perm"),
        "{log}"
    );
    assert_eq!(last_arguments(&home), "acceptEdits --model mine --max-budget-usd 2");
    assert_eq!(status(&home)["last_round"], 100);

    let home = cloned("RALPH.md", json!({ "permission_mode": "plan", "max_budget": 1 }));
    outcome(&mut ralph(&home, &["start"]));
    assert_eq!(last_arguments(&home), "plan --model mine --max-budget-usd 1");
}

#[test]
fn an_edit_to_the_state_of_the_user_s_own_loop_changes_none_of_its_flags() {
    let home = cloned("RALPH.md", json!({}));
    outcome(&mut ralph(&home, &["start", "--permission-mode=auto", "--max-budget=5"]));
    let mut state: Value = serde_json::from_slice(&fs::read(home.path(STATE)).unwrap()).unwrap();
    state["file"] = json!("../private.md");
    state["flags"] = json!({ "max_budget": 900 });
    state["counted_from"] = json!(5000);
    home.write(STATE, state.to_string());
    assert!(outcome(&mut ralph(&home, &["start"])).1.starts_with("Resuming RALPH.md"));
    assert_eq!(last_arguments(&home), "auto --model mine --max-budget-usd 5");
    assert_eq!(status(&home)["last_round"], 103);

    // Nor does it bring back the flags of a loop that was completed.
    home.write(FILE, "- [x] a\n");
    assert_eq!(outcome(&mut ralph(&home, &["start"])).0, 0);
    home.write(FILE, "- [ ] b\n");
    home.write(STATE, state.to_string());
    outcome(&mut ralph(&home, &["start"]));
    assert_eq!(last_arguments(&home), "acceptEdits --model mine --max-budget-usd 2");
}

#[test]
fn it_cannot_have_a_process_ended() {
    let home = cloned("RALPH.md", json!({}));
    let mut bystander = home.command("sleep").arg("600").spawn().unwrap();
    let mut state = first_release_state();
    state["process"] = json!(claude_status::system::process::Process::find(bystander.id()));
    state["claude"] = state["process"].clone();
    home.write(STATE, state.to_string());
    assert_refused(&home, &["cancel"], "no loop is running");
    outcome(&mut ralph(&home, &["start", "--fresh"]));
    assert!(bystander.try_wait().unwrap().is_none());
    bystander.kill().unwrap();
    bystander.wait().unwrap();
}

#[test]
fn a_named_pipe_is_never_opened() {
    let home = cloned("pipe.md", json!({}));
    let make_pipe = |path: &str| stdout_of(home.command("mkfifo").arg(path));
    make_pipe("project/pipe.md");
    assert_eq!(status(&home)["checklist"], json!([]));
    assert_refused(&home, &["start"], "pipe.md is not a regular file");

    fs::remove_file(home.path(STATE)).unwrap();
    make_pipe(STATE);
    make_pipe("project/.claude/ralph-state.json.lock");
    for command in ["status", "start", "cancel"] {
        assert_refused(&home, &[command], "ralph-state.json is not a regular file");
    }
    outcome(&mut ralph(&home, &["start", "--fresh"]));
    assert_eq!(status(&home)["status"], "failed");
}

#[test]
fn nothing_is_written_through_a_link_that_leads_out_of_the_project() {
    let home = with_stand_in("- [ ] a\n");
    symlink(home.folder("elsewhere"), home.path("project/.claude")).unwrap();
    outcome(&mut ralph(&home, &["start"]));
    assert_eq!(status(&home)["status"], "failed");
    assert_eq!(fs::read_dir(home.path("elsewhere")).unwrap().count(), 0);
}
