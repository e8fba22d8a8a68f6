//! Answers that shells and loops outlive, what a session wants, and badges that the user puts aside.

use std::fs;

use serde_json::{Value, json};
use support::{Home, Server, on_every_tmux, stays, wait_for, wait_for_eq};

use crate::fake::{A_WHILE, Fake, feed, loaded, payload, run};

const LOG: &str = "set -g @claude_notify_command 'echo \"$CLAUDE_STATUS_STATE $CLAUDE_STATUS_TEXT\" >>~/log'";

fn log(home: &Home) -> String {
    fs::read_to_string(home.path("log")).unwrap_or_default()
}

fn first_row(claude: &Fake) -> Value {
    serde_json::from_str::<Vec<Value>>(&run(&claude.pane, "list --json")).unwrap().remove(0)
}

/// Its answer is in a transcript, and a dev server lives on.
fn answer_beside_a_shell(server: &Server) -> Fake {
    let claude = Fake::new(&server.new_window("work"));
    let reply = json!({"type": "assistant", "message": {"content": [{"type": "text", "text": "It listens.\nMore."}]}});
    let transcript = server.home().write("transcript.jsonl", format!("{reply}\n"));
    claude.hook("UserPromptSubmit", json!({"prompt": "serve", "transcript_path": transcript}));
    claude.hook("Stop", json!({"background_tasks": [{"type": "shell"}]}));
    claude
}

#[test]
fn an_answer_beside_a_shell_is_told_once_and_counted_until_it_is_seen() {
    on_every_tmux(|home| {
        let server = loaded(home, LOG);
        let client = server.attach();
        let claude = answer_beside_a_shell(&server);
        wait_for_eq("the log", || log(home), "done It listens.\n");
        let row = first_row(&claude);
        assert_eq!(
            (&row["state"], &row["unseen"], &row["text"]),
            (&json!("shells"), &json!(true), &json!("It listens."))
        );
        assert_eq!(run(&claude.pane, "wait --timeout 5"), "done");

        client.keys(&["C-b", "g"]);
        client.wait_for_status("work ⏳*");
        wait_for_eq("unseen", || first_row(&claude)["unseen"].clone(), false);
        assert_eq!(log(home), "done It listens.\n");
    });
}

#[test]
fn what_is_wanted_is_read_when_it_is_shown_and_can_be_turned_off() {
    let home = Home::new();
    let server = loaded(&home, LOG);
    let claude = Fake::new(&server.new_window("work"));
    let call = json!({"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "rm -r secret\necho gone"}});
    let transcript = home.write(
        "transcript.jsonl",
        format!("{}\n", json!({"type": "assistant", "message": {"content": [call]}})),
    );
    claude.hook("PermissionRequest", json!({"tool_name": "Bash", "transcript_path": transcript}));

    wait_for_eq("the log", || log(&home), "question rm -r secret …\n");
    assert!(run(&claude.pane, "list").ends_with("Bash: rm -r secret …"));
    let client = server.attach();
    client.keys(&["C-b", "G"]);
    client.wait_for_text("rm -r secret …");
    let mut stored = fs::read_dir(crate::fake::folder(&server))
        .unwrap()
        .map(|it| it.unwrap().path())
        .filter(|it| it.is_file());
    assert!(stored.all(|path| !String::from_utf8_lossy(&fs::read(path).unwrap()).contains("secret")));

    server.run(&["set", "-g", "@claude_show_text", "off"]);
    assert_eq!(first_row(&claude)["text"], Value::Null);
}

#[test]
fn a_notifications_command_gets_its_own_sessions_variables() {
    let home = Home::new();
    let server =
        loaded(&home, "set -g @claude_notify_command 'echo $AT_START $FROM_SETTINGS $TMUX_PANE >>~/log'");
    let mut claudes = Vec::new();
    for (name, expected) in [("one", "one ONE %1\n"), ("two", "one ONE %1\ntwo TWO %2\n")] {
        home.set_env("AT_START", name);
        let claude = Fake::new(&server.new_window(name));
        let mut hook = claude.command("hook");
        feed(hook.env("FROM_SETTINGS", name.to_uppercase()), payload("StopFailure", json!({})).as_bytes());
        wait_for_eq("the log", || log(&home), expected);
        claudes.push(claude);
    }
}

#[test]
fn the_menu_dismisses_and_snoozes() {
    on_every_tmux(|home| {
        let server = loaded(home, "");
        let (claude, client) = (Fake::new(&server.new_window("work")), server.attach());
        for (key, title, because) in [("d", "Dismiss which", "dismissed"), ("s", "Snooze which", "snoozed")] {
            claude.hook("UserPromptSubmit", json!({}));
            claude.hook("StopFailure", json!({}));
            client.keys(&["C-b", "G"]);
            client.wait_for_text("Dismiss a badge");
            client.keys(&[key]);
            client.wait_for_text(title);
            client.keys(&["1"]);
            claude.pane.wait_for_badge("");
            assert!(run(&claude.pane, "explain").contains(because));
        }
    });
}

#[test]
fn a_snoozed_badge_comes_back_and_is_told_again() {
    let home = Home::new();
    let server = loaded(&home, LOG);
    let (here, there) = (server.pane("%0"), server.new_window("there"));
    run(&here, "stop -t there");
    wait_for_eq("the log", || log(&home), "done \n");
    run(&here, "snooze -t there 2s");
    assert_eq!(there.badge(), "");
    wait_for_eq("the log", || log(&home), "done \ndone \n");
    assert_eq!(there.badge(), "done");
    run(&there, "dismiss");
    stays(A_WHILE, "no badge", || there.badge(), "");
}

#[test]
fn an_error_that_has_been_seen_goes_last() {
    let server = loaded(&Home::new(), "");
    let (failed, finished, client) =
        (server.new_window("failed"), server.new_window("finished"), server.attach());
    run(&failed, "failed");
    failed.select();
    wait_for_eq("the look", || failed.expand("#{@claude_viewers}"), "");
    server.pane("%0").select();
    run(&finished, "stop");
    for window in ["finished*", "failed ⚠*"] {
        client.keys(&["C-b", "g"]);
        client.wait_for_status(window);
    }
}

#[test]
fn back_restores_a_zoom() {
    on_every_tmux(|home| {
        let server = loaded(home, "");
        let (sibling, client) = (server.pane("%0").split(), server.attach());
        server.run(&["resize-pane", "-Zt", "%0"]);
        run(&sibling, "ask");
        for (key, place) in [("g", "%1 0"), ("b", "%0 1")] {
            client.keys(&["C-b", key]);
            wait_for_eq(
                "the place",
                || server.run(&["list-clients", "-F", "#D #{window_zoomed_flag}"]),
                place,
            );
        }
    });
}

#[test]
fn wait_takes_any_pane_and_can_ignore_the_present() {
    let server = loaded(&Home::new(), "");
    let (here, old, new) = (server.pane("%0"), server.new_window("old"), server.new_window("new"));
    run(&old, "stop");
    assert_eq!(run(&here, "wait --any"), "done %1");
    let mut command = here.command(support::claude_status());
    let mut waiting =
        command.args(["wait", "--any", "--next"]).stdout(std::process::Stdio::piped()).spawn().unwrap();
    stays(A_WHILE, "waiting", || waiting.try_wait().unwrap(), None);
    run(&new, "ask");
    wait_for("its end", || waiting.try_wait().unwrap(), Option::is_some);
    assert_eq!(waiting.wait_with_output().unwrap().stdout, b"question %2\n");
}
