//! `send` and `wait` tell what really happened, however the session is set up and whatever holds it up.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use support::{Claude, Home, Reply, wait_for};

use crate::rig::{Ran, Rig, Stall};

/// Text with the same words in every piece, so that no part of the screen tells how much of it has arrived.
fn long_prompt(first_line: &str) -> String {
    format!("{first_line}\n{}end", "and more\n".repeat(200))
}

#[test]
fn a_prompt_from_the_command_line_comes_first() {
    let replies = [Reply::on("one").say("First.").repeat(), Reply::on("two").say("Second.")];
    let rig = Rig::scripted(replies);
    rig.run(&["new", "-d", "--name", "a", "--", "one"]).text();
    assert_eq!(rig.run(&["wait", "a"]).text(), "First.");
    rig.run(&["new", "-d", "--name", "w", "--", "--model", "opus", "--verbose", "one"]).text();
    assert_eq!(rig.ask("two"), "Second.");
    assert_eq!((rig.copies_of("one"), rig.copies_of("two")), (2, 1));
}

#[test]
fn the_answer_is_found_wherever_the_transcript_goes() {
    let rig = Rig::scripted([
        Reply::on("branch off").tool("toolu_1", "EnterWorktree", json!({ "name": "side" })),
        Reply::on("toolu_1").say("In the worktree."),
        Reply::on("where now").say("In the folder.").repeat(),
    ]);
    let git = "git init -q . && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m start";
    support::stdout_of(rig.home.command("sh").args(["-c", git]).current_dir(rig.claude.project()));
    rig.home.folder("project/one/two");
    rig.start("w");
    let follower = rig.spawn(&["events", "w", "--follow"], "");
    // Before there is a transcript, and again once there is one.
    for folder in ["one", "two"] {
        rig.run(&["send", "w", "--command", "--wait", &format!("/cd {folder}")]).text();
        assert_eq!(rig.ask("where now"), "In the folder.");
    }
    assert_eq!(rig.ask("branch off"), "In the worktree.");
    assert_eq!(rig.run(&["wait", "w"]).text(), "In the worktree.");
    rig.run(&["kill", "-f", "w"]).text();
    let texts: Vec<Value> =
        Ran::from(follower).json_lines().iter().filter_map(|it| it.get("text").cloned()).collect();
    assert_eq!(texts, ["In the folder.", "In the folder.", "In the worktree."]);
}

#[test]
fn what_works_exits_with_zero() {
    let rig = Rig::scripted([]);
    let pane = rig.start("w");
    for prompt in [
        "<system-reminder>Be brief.</system-reminder> Hello",
        "<system-reminder>Only this.</system-reminder>",
        "<task-notification>Not one.</task-notification>",
        "[Request interrupted by user]",
        "<bash-input>ls</bash-input>",
        "exit\u{200b}",
        "\u{ad}quit",
        // Claude Code holds this one back for review.
        "\u{ad}!ls",
        "a\u{202e}b\u{202c} c",
        "hidden\u{e0048}\u{e0049}\u{e0044}\u{e0045} in tags\u{fe00}\u{fe01}\u{fe02}",
    ] {
        assert_eq!(rig.ask(prompt), "Nothing more.", "{prompt:?}");
    }
    assert_eq!(rig.claude.requests().len(), 10);
    assert_eq!(["Message: exit", "ab c"].map(|text| rig.copies_of(text)), [1, 1]);

    for command in ["/color blue", "/effort low", "/rename x"] {
        assert_eq!(
            rig.run(&["send", pane.id(), "--command", "--wait", "--json", command]).json(0)["sent"],
            true
        );
    }
    rig.run(&["send", "x", "--command", "/cost"]).text();
    pane.wait_for_text("Total duration");
    rig.run(&["interrupt", "x"]).text();
    assert!(!pane.screen().contains("Total duration"));
}

#[test]
fn every_failure_says_whether_the_prompt_was_sent() {
    let home = Home::new();
    let refuse =
        json!({ "type": "command", "command": "if grep -q forbidden; then echo no >&2; exit 2; fi" });
    let claude = Claude::scripted(&home, [])
        .with_settings(json!({ "hooks": { "UserPromptSubmit": [{ "hooks": [refuse] }] } }));
    let rig = Rig::around(home, claude);
    rig.start("w");
    rig.ask("hello");
    for (arguments, error) in [
        (["nobody", "hello", "--wait"], "no live session"),
        (["w", " ", "--wait"], "empty"),
        (["w", "forbidden", "--wait"], "a hook refused it"),
        (["w", "/nosuch", "--command"], "Unknown command"),
    ] {
        let ran = rig.run(&[&["send", "--json"], &arguments[..]].concat());
        let report = ran.json(1);
        assert_eq!((&report["outcome"], &report["sent"]), (&json!("failed"), &json!(false)), "{report}");
        assert!(report["error"].as_str().unwrap().contains(error) && ran.stderr.contains(error), "{ran:?}");
    }
    assert_eq!(rig.claude.requests().len(), 1);
}

#[test]
fn the_users_own_keys_are_pressed() {
    let rig = Rig::scripted([Reply::on("ship it").bash("toolu_1", "touch made")]);
    let bind = |chat: Value| {
        let select = json!({ "context": "Select", "bindings": { "up": null, "enter": null } });
        let file = json!({ "bindings": [{ "context": "Chat", "bindings": chat }, select] });
        rig.home.write(".claude/keybindings.json", file.to_string());
    };
    bind(
        json!({ "enter": "chat:newline", "ctrl+enter": "chat:submit", "ctrl+s": null, "alt+s": "chat:stash" }),
    );
    let pane = rig.start("w");
    pane.type_text("a draft");
    pane.wait_for_text("❯ a draft");
    rig.ask(&long_prompt("first"));
    assert_eq!(rig.copies_of(&long_prompt("first")), 1);
    pane.wait_for_text("❯ a draft");
    pane.keys(&["C-u"]);
    pane.wait_until_gone("❯ a draft");
    rig.run(&["send", "w", "ship it", "--wait"]).fails(4, "touch made");
    rig.run(&["answer", "w", "yes"]).text();
    assert_eq!(rig.run(&["wait", "w"]).text(), "Nothing more.");

    bind(json!({ "enter": "chat:newline" }));
    rig.run(&["send", "w", "unsendable"]).fails(1, "no key for chat:submit");
    assert!(!pane.screen().contains("unsendable"));
}

#[test]
fn the_box_is_found_in_a_narrow_or_low_pane_and_for_a_screen_reader() {
    let rig = Rig::scripted([]);
    let name = "n".repeat(40);
    let pane = rig.start(&name);
    for (columns, rows) in [(40, 24), (20, 24), (80, 12), (80, 9)] {
        rig.resize(&pane, columns, rows);
        for prompt in [
            format!("short {rows} {columns}"),
            format!("{rows} {columns} {}", "long ".repeat(400).trim_end()),
        ] {
            assert_eq!(rig.run(&["send", &name, &prompt, "--wait"]).text(), "Nothing more.");
            let texts = rig.claude.requests().pop().unwrap().texts().concat();
            // In the lowest pane, a long prompt arrives as a marked paste.
            assert!(
                rig.copies_of(&prompt) == 1
                    || rows == 9 && texts.contains(&prompt) && texts.contains("as my request")
            );
        }
    }
    rig.run(&["new", "-d", "--name", "w", "--", "--ax-screen-reader"]).text();
    for prompt in ["aloud".into(), long_prompt("aloud")] {
        assert_eq!((rig.ask(&prompt).as_str(), rig.copies_of(&prompt)), ("Nothing more.", 1));
    }
}

#[test]
fn the_timeout_holds_and_leaves_the_box_as_it_was() {
    let rig = Rig::scripted([]);
    let pane = rig.start("w");
    let time_out = |prompt: &str| {
        let start = Instant::now();
        let report = Ran::from(rig.spawn(&["send", "w", "-", "--json", "--timeout=0.2"], prompt)).json(124);
        // Any of the waits that it must cut short lasts at least this long.
        assert!(start.elapsed() < Duration::from_secs(5));
        assert_eq!(report["sent"], false);
    };
    let stall = rig.stall_tmux();
    time_out("to a stalled tmux");
    drop(stall);

    // Claude Code takes several seconds to lay this out, and the user has a draft.
    pane.type_text("a draft");
    pane.wait_for_text("❯ a draft");
    time_out(&"word ".repeat(60_000));
    assert_eq!(rig.ask("at last"), "Nothing more.");
    assert_eq!(rig.claude.requests().len(), 1);
    assert_eq!(rig.copies_of("at last"), 1);
    wait_for(
        "the draft alone",
        || pane.screen(),
        |screen| screen.lines().any(|line| line.trim() == "❯ a draft"),
    );
}

#[test]
fn a_stalled_tmux_delays_the_answer_and_doubles_nothing() {
    let rig = Rig::scripted([]);
    let pane = rig.start("w");
    // tmux stops itself as it pastes, and so runs the command without answering it.
    let stop = format!("set-hook -gu after-paste-buffer ; run-shell 'kill -STOP {}'", rig.server.pid());
    rig.server.run(&["set-hook", "-g", "after-paste-buffer", &stop]);
    let sender = rig.spawn(&["send", "w", "-", "--wait"], &long_prompt("stalled"));
    let is_stopped = || {
        support::stdout_of(rig.home.command("ps").args(["-o", "stat=", "-p", &rig.server.pid().to_string()]))
    };
    wait_for("tmux to stop", is_stopped, |state| state.contains('T'));
    let stall = Stall::new(rig.server.pid());
    // Longer than tmux is usually waited for.
    std::thread::sleep(Duration::from_millis(5_500));
    drop(stall);
    assert_eq!(Ran::from(sender).text(), "Nothing more.");
    assert_eq!((rig.copies_of(&long_prompt("stalled")), rig.claude.requests().len()), (1, 1));
    assert!(pane.screen().lines().any(|line| line.trim_end() == "❯"));
}
