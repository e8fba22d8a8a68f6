//! What reaches Claude, and what is refused.

use serde_json::json;
use support::{Claude, Home, Reply, Tmux, wait_for};

use crate::rig::{Ran, Rig};

#[test]
fn text_stays_text() {
    let rig = Rig::scripted([]);
    rig.start("w");
    let image = format!("see\n{}", rig.home.write("project/dot.png", b"\x89PNG\r\n\x1a\n").display());
    for (sent, received) in [
        ("!touch ran", " !touch ran"),
        ("/clear", "Message: /clear"),
        ("exit", "Message: exit"),
        ("ends in \\", "ends in \\"),
        ("see :smil", "see :smil"),
        ("see @not", "see @not"),
        (&image, &image),
        ("\u{feff}one\r\ntwo\r\nthree\r\nfour\r\n", "one\ntwo\nthree\nfour"),
        ("red \x1b[201~\x03", "red ␛[201~␃"),
        ("hid\u{202e}den", "hidden"),
    ] {
        assert_eq!(rig.ask(sent), "Nothing more.");
        assert_eq!(rig.copies_of(received), 1, "{sent:?}");
    }
    assert!(!rig.home.path("project/ran").exists());

    let many_lines = "a line\n".repeat(20_000);
    rig.ask(&many_lines);
    let texts = rig.claude.requests().pop().unwrap().texts().concat();
    assert!(texts.contains(many_lines.trim_end()) && texts.contains("Act on it as my request"));
}

#[test]
fn commands_run_when_asked_for() {
    let rig = Rig::scripted([Reply::on("bash-stdout").say("Saw it."), Reply::on("greet them").say("Hello.")]);
    rig.home.write("project/.claude/commands/greet.md", "Please greet them.");
    let pane = rig.start("w");
    let command = |text| rig.run(&["send", "w", "--command", "--wait", "--json", text]);
    assert_eq!(command("!touch ran").json(0)["answer"], "Saw it.");
    assert!(rig.home.path("project/ran").exists());
    let greeted = command("/greet").json(0);
    assert_eq!(greeted["answer"], "Hello.");
    command("/compact").json(0);
    command("/clear").json(0);
    assert_ne!(
        rig.run(&["send", "w", "--wait", "--json", "hi"]).json(0)["session_id"],
        greeted["session_id"]
    );
    assert_eq!(
        command("/nosuch").json(1)["error"],
        "Claude did not take the prompt: Unknown command: /nosuch"
    );

    assert_eq!(command("/status").json(4)["sent"], true);
    rig.run(&["send", "w", "not now"]).fails(4, "Nothing was sent");
    pane.keys(&["Escape"]);
    pane.wait_for_text("for shortcuts");
    rig.ask("now");
    assert_eq!((rig.copies_of("not now"), rig.copies_of("now")), (0, 1));
}

#[test]
fn a_slow_clear_is_over_before_the_next_prompt_is_typed() {
    for version in [None, Some("2.1.220")] {
        let home = Home::new();
        let slow_hook =
            json!([{ "matcher": "clear", "hooks": [{ "type": "command", "command": "sleep 1" }] }]);
        let claude =
            Claude::scripted(&home, []).with_settings(json!({ "hooks": { "SessionStart": slow_hook } }));
        let rig = Rig::around(home, version.into_iter().fold(claude, Claude::with_version));
        let pane = rig.start("w");
        pane.type_text("half typed");
        pane.wait_for_text("half typed");
        rig.run(&["send", "w", "--command", "/clear"]).text();
        let status_files = std::fs::read_dir(rig.home.path(".claude/sessions")).unwrap().flatten();
        let status =
            status_files.map(|it| it.path()).find(|it| it.extension().is_some_and(|it| it == "json"));
        assert!(!std::fs::read_to_string(status.unwrap()).unwrap().contains(r#""busy""#), "{version:?}");
        rig.ask("next");
        assert_eq!((rig.copies_of("next"), rig.copies_of("half typed")), (1, 0), "{version:?}");
        pane.wait_for_text("half typed");
    }
}

#[test]
fn a_draft_that_the_user_has_stashed_stays_out_of_the_prompt() {
    let rig = Rig::scripted([]);
    let pane = rig.start("w");
    pane.type_text("half typed");
    pane.wait_for_text("half typed");
    pane.keys(&["C-s"]);
    pane.wait_until_gone("half typed");
    rig.ask("next");
    assert_eq!(rig.copies_of("next"), 1);
    pane.wait_for_text("half typed");
}

#[test]
fn a_draft_survives_and_other_panes_get_nothing() {
    let home = Home::new();
    let claude = Claude::scripted(&home, []).with_state(json!({ "editorMode": "vim" }));
    let rig = Rig::around(home, claude);
    let pane = rig.start("w");
    pane.wait_for_text("INSERT");
    pane.type_text("half typed");
    pane.wait_for_text("❯ half typed");
    pane.keys(&["Escape"]);
    pane.wait_until_gone("INSERT");
    let other = pane.split();
    rig.server.run(&["set-buffer", "the user's"]);
    rig.server.run(&[
        "set",
        "-w",
        "-t",
        pane.id(),
        "synchronize-panes",
        "on",
        ";",
        "copy-mode",
        "-t",
        pane.id(),
    ]);

    for prompt in ["first;", "second", &"third\n".repeat(9)] {
        rig.ask(prompt);
        assert_eq!(rig.copies_of(prompt.trim_end()), 1);
    }
    assert!(rig.run(&["capture", "w", "--lines", "4"]).text().contains("half typed"));
    assert_eq!(rig.run(&["capture", "w", "--lines", "2"]).text().lines().count(), 2);
    assert_eq!(other.screen().trim(), "shell>");
    assert_eq!(rig.server.run(&["list-buffers", "-F", "#{buffer_sample}"]), "the user's");
}

#[test]
fn nothing_is_typed_where_it_could_do_harm() {
    let home = Home::with_tmux(Tmux::all().remove(0));
    let claude = Claude::scripted(&home, []).with_plugin();
    let rig = Rig::around(home, claude);
    let pane = rig.server.new_window("work");
    rig.claude.start(&pane, "--name w");
    wait_for("the plugin", || rig.run(&["wait", "w"]).stderr, |said| said.contains("has had no prompt"));
    let send = || rig.run(&["send", "w", "touch harm"]);

    if rig.home.tmux().version == "3.1" {
        rig.server.run(&["copy-mode", "-t", pane.id()]);
        send().fails(1, "copy mode");
        pane.keys(&["-X", "cancel"]);
    }
    rig.ask(&"hello;\n".repeat(80));

    pane.keys(&["C-r"]);
    pane.wait_for_text("Search prompts");
    send().fails(4, "Search prompts");
    pane.keys(&["Escape"]);
    pane.wait_until_gone("Search prompts");

    pane.type_text("!");
    pane.wait_for_text("shell mode");
    send().fails(1, "shell mode");
    pane.keys(&["BSpace"]);
    pane.wait_until_gone("shell mode");

    pane.type_text("one");
    pane.wait_for_text("❯ one");
    pane.keys(&["C-s"]);
    pane.wait_for_text("stashed");
    pane.type_text("two");
    pane.wait_for_text("❯ two");
    send().fails(1, "another is stashed");

    pane.keys(&["C-z"]);
    pane.wait_for_text("Stopped");
    send().fails(1, "suspended");
    assert!(!pane.screen().contains("harm") && rig.claude.requests().len() == 1);
}

#[test]
fn bad_input_is_refused_before_a_session_is_looked_for() {
    let rig = Rig::scripted([]);
    let send = |text: &str| Ran::from(rig.spawn(&["send", "w", "-"], text));
    send(&"x".repeat(600_000)).fails(1, "over 512 KiB");
    send(" \n").fails(1, "empty");
    send("hello").fails(1, "no live session");
    rig.run(&["send", "w", "--command", "hello"]).fails(1, "starts with / or !");
}

#[test]
fn senders_take_turns_and_a_refusal_is_reported() {
    let home = Home::new();
    let refuse =
        json!({ "type": "command", "command": "if grep -q forbidden; then echo 'not that' >&2; exit 2; fi" });
    let replies = (0..3).map(|number| Reply::on(&format!("task-{number}")).say(&format!("result-{number}")));
    let claude = Claude::scripted(&home, replies)
        .with_settings(json!({ "hooks": { "UserPromptSubmit": [{ "hooks": [refuse] }] } }));
    let rig = Rig::around(home, claude);
    rig.start("w");
    let prompt = |number| format!("task-{number}\n{}end", "and more\n".repeat(200));
    let senders = [0, 1, 2].map(|number| rig.spawn(&["send", "w", "--wait", "-"], &prompt(number)));
    for (number, sender) in senders.into_iter().enumerate() {
        assert_eq!(Ran::from(sender).text(), format!("result-{number}"));
        assert_eq!(rig.copies_of(&prompt(number)), 1);
    }
    rig.run(&["send", "w", "forbidden"]).fails(1, "a hook refused it");
}

#[test]
fn a_session_cannot_wait_for_itself() {
    let home = Home::new();
    let replies = [Reply::on("start").bash("toolu_1", "claude-sessions send w again")];
    let claude = Claude::scripted(&home, replies)
        .with_settings(json!({ "permissions": { "defaultMode": "default", "allow": ["Bash"] } }));
    let rig = Rig::around(home, claude);
    rig.start("w");
    rig.ask("start");
    rig.wait_for_request("is the session that runs this command");
}
