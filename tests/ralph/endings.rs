//! Each way in which a loop ends by itself.

use std::fs;

use serde_json::json;
use support::{Claude, Reply};

use crate::{FILE, STATE, each_round, is_opening, outcome, project, ralph, status, worker};

#[test]
fn it_ticks_every_box_with_a_fresh_context_each_round() {
    let home = project("# Plan\n\n* [ ] first\n* [X] old\n\n1. [ ] second\n");
    let claude = worker(&home);
    let (code, log) = outcome(&mut ralph(&home, &["start", "--model", "claude-sonnet-4-5"]));
    assert_eq!(code, 0, "{log}");
    for line in ["Round 1  first", "Round 2  second", "  Ticked one.", "✓ Completed: every box is ticked"] {
        assert!(log.lines().any(|logged| logged == line), "{line} in {log}");
    }

    let openings: Vec<_> = claude.requests().into_iter().filter(is_opening).collect();
    assert_eq!(openings.len(), 2);
    assert!(openings[1].news().contains("* [x] first"));
    assert_eq!(openings[1].body["model"], "claude-sonnet-4-5");

    // Six requests of 100 tokens in and 10 out, at $3 and $15 a million.
    let totals = &status(&home)["totals"];
    assert_eq!((&totals["input_tokens"], &totals["output_tokens"]), (&json!(600), &json!(60)));
    assert_eq!(totals["cost_usd"], 0.0027);
    assert_eq!(each_round(&home, "tools"), json!([{ "Edit": 1, "Read": 1 }, { "Edit": 1, "Read": 1 }]));

    let (code, log) = outcome(&mut ralph(&home, &["start"]));
    assert_eq!((code, log.as_str()), (0, "Nothing to do: every box is ticked in RALPH.md\n"));
    assert_eq!(each_round(&home, "outcome"), json!(["finished", "finished"]));
}

#[test]
fn only_a_promise_in_the_last_message_counts() {
    let home = project("Make it work, then say <promise>ALL DONE</promise>.\n");
    let read = json!({ "file_path": home.path(FILE) });
    let replies = [
        Reply::text("Later I will say <promise>ALL DONE</promise>.").tool("toolu_1", "Read", read),
        Reply::text("Not ALL DONE. <promise>HALF DONE</promise>"),
        Reply::text("I am not giving `<promise>ALL DONE</promise>` yet"),
        Reply::text("There. <promise>ALL DONE</promise>"),
    ];
    let _claude = Claude::scripted(&home, replies);
    let (code, log) = outcome(&mut ralph(&home, &["start", "--promise", "ALL DONE"]));
    assert_eq!(code, 0, "{log}");
    assert_eq!(each_round(&home, "promised"), json!([false, false, true]));
}

#[test]
fn it_stops_at_the_limit_and_goes_as_far_again_when_restarted() {
    let home = project("- [ ] a\n- [ ] b\n- [ ] c\n");
    let _claude = worker(&home);
    assert_eq!(outcome(&mut ralph(&home, &["start", "--max-iterations", "1"])).0, 1);
    assert_eq!(status(&home)["status"], "max_iterations");
    assert_eq!(outcome(&mut ralph(&home, &["start"])).0, 1);
    assert_eq!(each_round(&home, "progress"), json!([{ "done": 1, "total": 3 }, { "done": 2, "total": 3 }]));
}

#[test]
fn it_stalls_by_default_and_says_what_was_refused() {
    let home = project("- [ ] a\n");
    let _claude = Claude::answering(&home, |request| match is_opening(request) {
        true => Reply::default().bash("toolu_1", "risky-job upload"),
        false => Reply::text("I may not."),
    });
    let (code, log) = outcome(&mut ralph(&home, &["start"]));
    assert_eq!(code, 1);
    assert_eq!(status(&home)["refused_calls"], json!(["Bash(risky-job upload)"]));
    assert!(!fs::read_to_string(home.path(STATE)).unwrap().contains("upload"));
    assert!(
        log.contains("Refused: Bash(risky-job upload).") && log.contains("Stalled: no progress in 3 rounds"),
        "{log}"
    );
    assert_eq!(each_round(&home, "refused"), json!([{ "Bash": 1 }, { "Bash": 1 }, { "Bash": 1 }]));
}

#[test]
fn repeated_api_errors_end_it() {
    let home = project("- [ ] a\n");
    let _claude = Claude::scripted(&home, [Reply::default().error(400).repeat()]);
    let (code, log) = outcome(&mut ralph(&home, &["start"]));
    assert_eq!(code, 1);
    assert!(log.contains("Failed: 3 rounds in a row failed: API Error: 400"), "{log}");
    assert_eq!(each_round(&home, "outcome"), json!(["failed", "failed", "failed"]));
}

#[test]
fn a_round_over_its_budget_is_no_error_and_is_counted_in_full() {
    let home = project("- [ ] a\n");
    let read = json!({ "file_path": home.path(FILE) });
    let costly = |id| Reply::default().tool(id, "Read", read.clone()).input_tokens(100_000);
    let _claude = Claude::scripted(&home, [costly("toolu_1"), costly("toolu_2")]);
    let args =
        ["start", "--model=claude-sonnet-4-5", "--max-budget=0.5", "--max-errors=1", "--max-iterations=1"];
    outcome(&mut ralph(&home, &args));
    assert_eq!(each_round(&home, "outcome"), json!(["over_budget"]));
    let status = status(&home);
    assert_eq!(status["status"], "max_iterations");
    assert_eq!(status["totals"]["input_tokens"], 200_000);
    assert_eq!(status["totals"]["cost_usd"], 0.6003);
}

#[test]
fn what_claude_code_refuses_to_start_with_is_told() {
    let home = project("- [ ] a\n");
    let _claude = worker(&home);
    let (code, log) = outcome(&mut ralph(&home, &["start", "--max-errors=1", "--", "--no-such-flag"]));
    assert_eq!(code, 1);
    assert!(log.contains("unknown option '--no-such-flag'"), "{log}");
}

#[test]
fn losing_the_checklist_is_a_failure_and_losing_the_state_is_not() {
    let home = project("- [ ] a\n");
    let folder = home.path("project");
    let _claude = Claude::answering(&home, move |_| {
        fs::remove_file(folder.join("RALPH.md")).unwrap();
        fs::write(folder.join(".claude/ralph-state.json"), "<<<<<<< HEAD").unwrap();
        Reply::text("Tidied up.")
    });
    let (code, log) = outcome(&mut ralph(&home, &["start"]));
    assert_eq!(code, 1);
    assert!(log.contains("Failed: cannot read"), "{log}");
    assert_eq!(each_round(&home, "input_tokens"), json!([100]));
}
