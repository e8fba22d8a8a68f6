//! `--check`, `--total-budget`, and rounds that would not end by themselves.

use std::fs;
use std::process::Stdio;

use claude_status::system::process::Process;
use serde_json::json;
use support::{Claude, Reply, stdout_of, wait_for, wait_for_some};

use crate::{
    FILE, STATE, assert_refused, each_round, is_opening, outcome, project, ralph, status, with_stand_in,
};

#[test]
fn a_failing_check_goes_to_the_next_round_and_the_loop_completes_once_it_passes() {
    let home = project("- [ ] a\n");
    let folder = home.path("project");
    let claude = Claude::answering(&home, move |request| {
        let file = if request.news().contains("no fix yet") { "fix" } else { "RALPH.md" };
        fs::write(folder.join(file), "- [x] a\n").unwrap();
        Reply::text("Done.")
    });
    let check = "test -e fix || { echo no fix 'yet' >&2; exit 3; }";
    let (code, log) = outcome(&mut ralph(&home, &["start", "--check", check]));
    assert_eq!(code, 0, "{log}");
    for part in
        ["  no fix yet\n  ✗ failed (exit status: 3)", "Round 2  make the check pass", "and the check passes"]
    {
        assert!(log.contains(part), "{part} in {log}");
    }
    assert_eq!(each_round(&home, "check_passed"), json!([false, true]));
    assert_eq!(claude.requests().len(), 2);
    assert!(!fs::read_to_string(home.path(STATE)).unwrap().contains("test -e"));
}

#[test]
fn neither_ticked_boxes_nor_the_promise_get_past_the_check_even_after_a_restart() {
    let home = project("- [x] a\n");
    let _claude = Claude::scripted(&home, [Reply::text("<promise>OK</promise>").repeat()]);
    for arguments in [&["start", "--check=test -e fix", "--promise=OK", "--max-stalled=1"][..], &["start"]] {
        assert_refused(&home, arguments, "Stalled: no progress in 1 round, and the check fails");
    }
    home.write("project/fix", "");
    assert_eq!(outcome(&mut ralph(&home, &["start"])).0, 0);
    assert_eq!(each_round(&home, "promised"), json!([true, true]));
}

#[test]
fn cancelling_ends_the_check_and_all_that_it_started() {
    let home = with_stand_in("- [x] a\n");
    let mut start = ralph(&home, &["start", "--check", "sleep 600 & echo $! > ~/pid; wait"]);
    let mut child = start.stdout(Stdio::null()).spawn().unwrap();
    let pid = wait_for_some("the check", || fs::read_to_string(home.path("pid")).ok()?.trim().parse().ok());
    assert!(stdout_of(&mut ralph(&home, &["cancel"])).contains("Cancelled"));
    assert_eq!(child.wait().unwrap().code(), Some(130));
    wait_for("the check to end", || Process::find(pid), Option::is_none);
}

#[test]
fn the_total_budget_ends_a_round_and_the_loop_and_holds_across_restarts() {
    let home = project("- [ ] a\n");
    let read = json!({ "file_path": home.path(FILE) });
    // Each request costs 30 cents, and a round would make two.
    let claude = Claude::answering(&home, move |request| {
        let reply = if is_opening(request) {
            Reply::default().tool("toolu_1", "Read", read.clone())
        } else {
            Reply::text("Hm.")
        };
        reply.input_tokens(100_000)
    });
    let arguments = ["start", "--model=claude-sonnet-4-5", "--total-budget=0.8"];
    assert_refused(&home, &arguments, "the loop has cost $0.90 of its budget of $0.80");
    assert_eq!(status(&home)["status"], "over_budget");
    assert_eq!(each_round(&home, "outcome"), json!(["finished", "over_budget"]));
    assert_refused(&home, &["start"], "raise --total-budget");
    assert_eq!(claude.requests().len(), 3);
}

#[test]
fn a_round_waits_for_its_subagent_but_not_for_a_background_shell() {
    let home = project("Serve it.\n");
    home.script("serve", "#!/bin/sh\necho $$ > ~/pid\nexec sleep 600\n");
    let agent =
        json!({ "description": "Count", "prompt": "count the sheep", "subagent_type": "general-purpose" });
    let replies = [
        Reply::on("Serve it.")
            .tool("toolu_1", "Bash", json!({ "command": "serve", "run_in_background": true }))
            .tool("toolu_2", "Agent", agent),
        Reply::on("count the sheep").bash("toolu_slow", "sleep 3"),
        Reply::on("toolu_slow").say("Seven sheep."),
        Reply::on("Seven sheep.").say("<promise>OK</promise>"),
    ];
    let _claude = Claude::scripted(&home, replies);
    let arguments = ["start", "--promise=OK", "--max-iterations=1", "--", "--allowedTools", "Bash"];
    let mut child = ralph(&home, &arguments).stdout(Stdio::null()).spawn().unwrap();
    assert!(wait_for_some("the loop to end", || child.try_wait().unwrap()).success());
    let pid = fs::read_to_string(home.path("pid")).unwrap().trim().parse().unwrap();
    wait_for("the shell to end", || Process::find(pid), Option::is_none);
}
