//! From a hook that cannot reach tmux to the tab, the lists and the notifications.

use serde_json::json;
use support::{Home, on_every_tmux, stays, stdout_of, wait_for, wait_for_eq};

use crate::agent::{A_WHILE, Agent, LOG, loaded, log, print, report, rows, run};

#[test]
fn a_far_agent_is_shown_listed_told_and_cleared() {
    on_every_tmux(|home| {
        let server = loaded(home, LOG);
        let (agent, _client) = (Agent::start(&server.new_window("work")), server.attach());
        let pane = &agent.pane;
        agent.far_hook("UserPromptSubmit", json!({}));
        pane.wait_for_badge("running");
        agent.far_hook("PermissionRequest", json!({"tool_name": "Bash"}));
        assert_eq!(run(pane, "wait --timeout 40"), "question");
        wait_for_eq("the log", || log(home), "Claude has a question\n");
        let row = &rows(pane)[0];
        assert!(row["agent"] == "claude" && row["host"].as_str().is_some_and(|it| !it.is_empty()), "{row}");
        run(pane, "dismiss");
        pane.wait_for_badge("");

        agent.far_hook("UserPromptSubmit", json!({}));
        pane.wait_for_badge("running");
        agent.far_hook("Stop", json!({}));
        pane.wait_for_badge("done");
        wait_for_eq("the log", || log(home), "Claude has a question\nClaude is done\n");
        pane.select();
        pane.wait_for_badge("");
        agent.far_hook("UserPromptSubmit", json!({}));
        pane.wait_for_badge("running");
        agent.kill();
        pane.wait_for_badge("");
        assert_eq!(rows(pane), [(); 0].map(|()| json!(null)));
    });
}

#[test]
fn an_answer_is_seen_once_whatever_outlives_it() {
    let server = loaded(&Home::new(), "");
    let (pane, _client) = (Agent::start(&server.new_window("work")).pane, server.attach());
    print(&pane, &report("shells&since=99999999999999&answer=7"));
    pane.wait_for_badge("shells");
    assert_eq!(rows(&pane)[0]["unseen"], true);
    run(&pane, "snooze 1s");
    pane.wait_for_badge("");
    pane.wait_for_badge("shells");
    pane.select();
    wait_for_eq("unseen", || rows(&pane)[0]["unseen"].clone(), false);
    server.pane("%0").select();
    print(&pane, &report("done&since=2&answer=7"));
    pane.wait_for_badge("");
    print(&pane, &report("done&since=3&answer=8"));
    pane.wait_for_badge("done");
}

#[test]
fn nothing_is_written_in_a_plain_terminal_unless_it_is_asked_for() {
    let server = loaded(&Home::new(), "");
    let agent = Agent::start(&server.new_window("work"));
    for (term, switch) in [("xterm-256color", ""), ("tmux-256color", "off")] {
        let mut hook = agent.far_command();
        agent.hook_with(
            hook.env("TERM", term).env("CLAUDE_STATUS_RELAY", switch),
            "UserPromptSubmit",
            json!({}),
        );
    }
    stays(A_WHILE, "the path", || agent.pane.expand("#{pane_path}"), "");
    agent.hook_with(agent.far_command().env("CLAUDE_STATUS_RELAY", "on"), "UserPromptSubmit", json!({}));
    agent.pane.wait_for_badge("running");
}

#[test]
fn a_report_is_only_ever_a_badge_of_its_own_pane() {
    let home = Home::new();
    let server = loaded(&home, LOG);
    let agent = Agent::start(&server.new_window("work"));
    let text = "#(touch ~/ran)$(touch ~/ran)#[fg=red]},*";
    print(&agent.pane, &report(&format!("error&since=99999999999999&agent={text}&host=far${text}&hops=-1")));
    agent.pane.wait_for_badge("error");
    let listed = rows(&agent.pane);
    assert_eq!((listed.len(), &listed[0]["agent"], &listed[0]["host"]), (1, &json!(null), &json!("far")));
    print(&agent.pane, &report(text));
    agent.pane.wait_for_badge("");

    // Its program has ended, so the report is nobody's.
    agent.kill();
    agent.pane.wait_for_text("Killed");
    print(&agent.pane, &report("question&since=1"));
    stays(A_WHILE, "the badge", || agent.pane.badge(), "");
    assert!(!home.path("ran").exists());
}

#[test]
fn a_flood_ends_on_its_last_report_and_is_told_once() {
    let home = Home::new();
    let server = loaded(&home, LOG);
    let pane = Agent::start(&server.new_window("work")).pane;
    print(&pane, &report("running&since=99999999999999"));
    pane.wait_for_badge("running");
    let flood: String = (0..20_000).map(|number| report(&format!("question&since={number}"))).collect();
    print(&pane, &(flood + &report("error&since=1&answer=1")));
    pane.wait_for_badge("error");
    let told = wait_for("the log", || log(&home), |log| log.contains("error"));
    assert!(told.lines().count() <= 12, "{told}");
}

#[test]
fn explain_and_doctor_say_what_a_silent_ssh_lacks() {
    let home = Home::new();
    let server = loaded(&home, "");
    home.link_program("ssh", "/bin/sleep".as_ref());
    let pane = server.new_pane(&["new-window", "-d", "ssh", "600"]);
    let explained = wait_for("the reason", || run(&pane, "explain"), |text| text.contains("runs ssh"));
    assert!(explained.contains("claude-status setup"), "{explained}");
    let doctor = pane.command(support::claude_status()).arg("doctor").output().unwrap();
    assert!(String::from_utf8_lossy(&doctor.stdout).contains("pane %1 runs ssh"), "{doctor:?}");
}

#[test]
fn any_agent_can_report() {
    let agent = Agent::start(&loaded(&Home::new(), "").new_window("work"));
    let event = json!({"agent": "codex", "pid": agent.pid, "event": "question"}).to_string();
    let mut command = agent.pane.server().home().command("sh");
    stdout_of(command.env("TERM", "screen").args(["-c", "echo \"$0\" | claude-status event", &event]));
    agent.pane.wait_for_badge("question");
    assert_eq!(rows(&agent.pane)[0]["agent"], "codex");
}
