//! Sessions that no hook has told of.

use std::fs;

use serde_json::Value;
use support::{Claude, Home, Reply, Server, stays, wait_for, wait_for_eq};

use crate::fake::{A_WHILE, loaded, run};

const LOG: &str = "set -g @claude_notify_command 'echo \"$CLAUDE_STATUS_BODY\" >>~/log'";

#[test]
fn sessions_from_before_the_plugin_get_their_badges_and_are_no_news() {
    let home = Home::new();
    let replies = [Reply::on("finish").say("All finished."), Reply::on("fail").error(400).repeat()];
    let claude = Claude::scripted(&home, replies);
    let server = Server::with_config(&home, LOG);
    let (finished, failed) = (server.new_window("finished"), server.new_window("failed"));
    for (pane, prompt, answer) in [(&finished, "finish", "All finished"), (&failed, "fail", "API Error")] {
        claude.start(pane, "");
        pane.submit(prompt);
        pane.wait_for_text(answer);
    }
    finished.wait_until_gone("esc to interrupt");

    run(&server.pane("%0"), "load");
    finished.wait_for_badge("done");
    failed.wait_for_badge("error");
    stays(A_WHILE * 2, "no notification", || home.path("log").exists(), false);
}

#[test]
fn a_background_session_that_no_pane_shows_is_listed_told_of_and_reached() {
    let home = Home::new();
    let _claude = Claude::scripted(&home, [Reply::on("far errand").bash("toolu_1", "risky-job deploy")]);
    let server = loaded(&home, &format!("{LOG}\nset -g status-right '#{{E:@claude_summary_fmt}}'"));
    let (pane, client) = (server.pane("%0"), server.attach());
    pane.enter("cd ~/project; claude --bg 'far errand' -n errand");

    let log = || fs::read_to_string(home.path("log")).unwrap_or_default();
    wait_for_eq("the notification", log, "background errand (Bash): risky-job deploy\n");
    client.wait_for_status("❓1");
    let rows: Vec<Value> = serde_json::from_str(&run(&pane, "list --json")).unwrap();
    assert_eq!(
        (rows.len(), &rows[0]["pane"], rows[0]["state"].as_str()),
        (1, &Value::Null, Some("question"))
    );
    assert_eq!(pane.badge(), "");

    client.keys(&["C-b", "g"]);
    client.wait_for_text("Do you want to");
    wait_for(
        "its badge",
        || client.status_line(),
        |line| line.contains("errand ❓*") && line.contains("❓1"),
    );
}

#[test]
fn a_status_file_that_is_still_empty_when_it_is_found_is_waited_for() {
    let home = Home::new();
    let pane = loaded(&home, "").new_pane(&["new-window", "-d", "exec sleep 600"]);
    let file = format!(".claude/sessions/{}.json", pane.expand("#{pane_pid}"));
    home.write(&file, "");
    stays(A_WHILE, "no badge", || pane.badge(), "");
    home.write(&file, r#"{"status":"busy"}"#);
    pane.wait_for_badge("running");
}
