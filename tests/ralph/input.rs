//! Files, flags and settings.

use std::fs;

use support::stdout_of;

use crate::{FILE, assert_refused, configure, each_round, outcome, project, ralph, status, with_stand_in};

#[test]
fn init_writes_a_checklist_and_never_overwrites_one() {
    let home = with_stand_in("mine");
    assert_refused(&home, &["init"], "RALPH.md exists already");
    assert_eq!(fs::read_to_string(home.path(FILE)).unwrap(), "mine");

    assert!(stdout_of(&mut ralph(&home, &["init", "my plan.md"])).ends_with("ralph start 'my plan.md'"));
    assert_refused(&home, &["start", "my plan.md"], "my plan.md, line 11: \"The first task");
    assert_refused(&home, &["start", "my plan.md", "--promise=OK"], "is still the template's");
    let template = fs::read_to_string(home.path("project/my plan.md")).unwrap();
    home.write("project/my plan.md", template.replace("] The", "] My"));
    outcome(&mut ralph(&home, &["start", "my plan.md"]));
    assert_eq!(status(&home)["progress"]["total"], 3);
    assert!(outcome(&mut ralph(&home, &["start"])).1.starts_with("Resuming my plan.md"));
}

#[test]
fn bad_input_is_refused_before_anything_is_written() {
    let home = project("```\n- [ ] only an example\n```\n");
    assert_refused(&home, &["start"], "RALPH.md has no checklist");
    assert_refused(&home, &["start", "--promise=OK"], "claude is not on PATH");
    assert_refused(&home, &["start", "absent.md"], "cannot open absent.md");
    assert_refused(&home, &["start", "--max-budget=0"], "a number of dollars above 0");
    home.write(FILE, b"\xff\xfe-\0 \0[\0 \0]\0");
    assert_refused(&home, &["start"], "save it as UTF-8");
    home.write(FILE, "- [ ] a\n".repeat(200_000));
    assert_refused(&home, &["start"], "over 1 MiB");
    configure(&home, "max_budget = -1");
    assert_refused(&home, &["start"], "config.toml, line 2: a budget is");
    assert!(!home.path("project/.claude").exists());
    assert_eq!(status(&home)["status"], "not_started");
}

#[test]
fn a_box_that_is_half_done_or_after_an_unclosed_fence_is_still_to_do() {
    for rest in ["- [~] b", "- [-] b", "- [/] b", "```\ncode\n- [ ] b"] {
        let home = with_stand_in(&format!("- [x] a\n{rest}\n"));
        assert_refused(&home, &["start"], "Round 1  b");
    }
}

#[test]
fn a_damaged_state_is_kept_until_fresh_is_given() {
    let home = with_stand_in("- [ ] a\n");
    let state = home.write("project/.claude/ralph-state.json", "{");
    assert_refused(&home, &["start"], "ralph-state.json is damaged");
    assert_eq!(fs::read_to_string(state).unwrap(), "{");
    outcome(&mut ralph(&home, &["start", "--fresh"]));
    assert_eq!(status(&home)["status"], "failed");
}

#[test]
fn flags_beat_the_resumed_loop_which_beats_the_file_but_a_bypass_does_not_last() {
    let home = with_stand_in("- [ ] a\n");
    configure(&home, "max_errors = 1\nmodel = \"from-file\"\nmax_budget = 2");
    let given = |args: &[&str]| {
        outcome(ralph(&home, &["start"]).args(args));
        let errors = each_round(&home, "error");
        errors
            .as_array()
            .unwrap()
            .last()
            .unwrap()
            .as_str()
            .unwrap()
            .split_once("--permission-mode ")
            .unwrap()
            .1
            .to_owned()
    };
    assert_eq!(given(&[]), "acceptEdits --model from-file --max-budget-usd 2");
    assert_eq!(
        given(&["--model=a", "--permission-mode=bypassPermissions", "--", "--add-dir", "x"]),
        "bypassPermissions --model a --max-budget-usd 2 --add-dir x"
    );
    assert!(outcome(&mut ralph(&home, &["start"])).1.contains("give them again"));
    assert_eq!(given(&["--max-budget=$0.50", "--", "-y"]), "acceptEdits --model a --max-budget-usd 0.5 -y");
    assert_eq!(given(&["--fresh"]), "acceptEdits --model from-file --max-budget-usd 2");
}

#[test]
fn text_cannot_send_escape_sequences() {
    let home = with_stand_in("- [ ] visible\x1b]0;title\x07 &#27;[2J \u{9b}b\n");
    let log = outcome(&mut ralph(&home, &["start", "--model=\x1b[31m"])).1;
    let shown =
        [log, outcome(&mut ralph(&home, &["status"])).1, outcome(&mut ralph(&home, &["status", "--json"])).1];
    for text in shown {
        assert!(text.contains("visible") && !text.replace('\n', "").contains(char::is_control), "{text:?}");
    }
}

#[test]
fn the_state_stays_out_of_git() {
    let home = with_stand_in("- [ ] a task");
    let git =
        |arguments: &[&str]| stdout_of(home.command("git").current_dir(home.path("project")).args(arguments));
    git(&["init", "--quiet"]);
    outcome(&mut ralph(&home, &["start"]));
    assert!(home.path("project/.claude/ralph-state.json").exists());
    assert_eq!(git(&["status", "--porcelain"]), "?? RALPH.md");
}
