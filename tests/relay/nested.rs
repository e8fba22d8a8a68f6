//! A tmux inside a pane of another.

use serde_json::json;
use support::{Home, Pane, Server, stays, wait_for_eq};

use crate::agent::{A_WHILE, Agent, LOG, loaded, log, rows, run};

/// The shell stays in front when the client has gone, as `ssh` would.
fn attach_inside(outer: &Server, inner: &Server) -> Pane {
    let attach = format!("env -u TMUX tmux -S {} attach; sleep 600", inner.socket().display());
    outer.new_pane(&["new-window", "-d", "timeout", "--foreground", "600", "sh", "-c", &attach])
}

#[test]
fn the_outer_tab_shows_the_most_urgent_inner_state() {
    let home = Home::new();
    let (outer, inner) = (loaded(&home, ""), Server::start(&home));
    let _client = outer.attach();
    let (first, second) = (Agent::start(&inner.new_window("a")), Agent::start(&inner.new_window("b")));
    first.local_hook("UserPromptSubmit", json!({}));
    let pane = attach_inside(&outer, &inner);
    pane.wait_for_badge("running");
    second.local_hook("PermissionRequest", json!({}));
    pane.wait_for_badge("question");
    second.local_hook("UserPromptSubmit", json!({}));
    second.local_hook("Stop", json!({}));
    pane.wait_for_badge("done");
    pane.select();
    pane.wait_for_badge("running");
    inner.run(&["detach-client", "-s", "main"]);
    pane.wait_for_badge("");
}

#[test]
fn an_answer_is_news_outside_while_another_session_works() {
    let home = Home::new();
    let (outer, inner) = (loaded(&home, LOG), Server::start(&home));
    let client = outer.attach();
    let (first, second) = (Agent::start(&inner.new_window("a")), Agent::start(&inner.new_window("b")));
    let pane = attach_inside(&outer, &inner);
    for agent in [&first, &second] {
        agent.local_hook("UserPromptSubmit", json!({"prompt": "start the server"}));
    }
    pane.wait_for_badge("running");
    second.local_hook("Stop", json!({"background_tasks": [{"type": "shell"}]}));
    wait_for_eq("the log", || log(&home), "Claude is done\n");
    assert_eq!((pane.badge(), &rows(&pane)[0]["unseen"]), ("running".into(), &json!(true)));

    run(&outer.pane("%0"), "next");
    assert_eq!(outer.run(&["display", "-pc", &client.name(), "#{pane_id}"]), pane.id());
    wait_for_eq("unseen", || rows(&pane)[0]["unseen"].clone(), false);
}

#[test]
fn one_event_gives_one_notification_whichever_server_has_the_command() {
    for inner_config in ["", LOG] {
        let home = Home::new();
        let (outer, inner) = (loaded(&home, LOG), loaded(&home, inner_config));
        let pane = attach_inside(&outer, &inner);
        let (first, second) = (Agent::start(&inner.new_window("a")), Agent::start(&inner.new_window("b")));
        first.local_hook("UserPromptSubmit", json!({}));
        pane.wait_for_badge("running");
        for (count, agent) in [(1, &first), (2, &second)] {
            agent.local_hook("PermissionRequest", json!({}));
            wait_for_eq("the notifications", || log(&home).lines().count(), count);
            stays(A_WHILE, "the notifications", || log(&home).lines().count(), count);
        }
        second.kill();
        stays(A_WHILE, "the notifications", || log(&home).lines().count(), 2);
    }
}
