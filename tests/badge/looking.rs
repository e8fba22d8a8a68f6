//! Only `done` clears on a look: when its pane comes onto a screen, or leaves one.

use serde_json::json;
use support::{on_every_tmux, stays};

use crate::fake::{A_WHILE, Fake, loaded, run};

#[test]
fn arriving_clears_done_for_good_and_reveals_a_sibling() {
    on_every_tmux(|home| {
        let server = loaded(home, "");
        let (claude, client) = (Fake::new(&server.new_window("work")), server.attach());
        run(&claude.pane.split(), "prompt");
        claude.hook("Stop", json!({}));
        client.wait_for_status("work ✅");
        claude.pane.select();
        client.wait_for_status("work 🔄");
        claude.hook("Notification", json!({"notification_type": "idle_prompt"}));
        claude.status("idle");
        server.pane("%0").select();
        stays(A_WHILE, "the sibling's badge", || claude.pane.badge(), "running");
    });
}

#[test]
fn done_stays_on_screen_until_you_leave() {
    on_every_tmux(|home| {
        let server = loaded(home, "");
        let (here, other, client) = (server.pane("%0"), server.new_window("other"), server.attach());
        let sibling = here.split();
        run(&sibling, "stop");
        run(&other, "ask");
        server.run(&["resize-pane", "-t", "%0", "-U", ";", "select-pane", "-t", sibling.id()]);
        stays(A_WHILE, "done", || here.badge(), "done");
        other.select();
        client.wait_for_status("0:home- 1:other ❓*");
    });
}

#[test]
fn a_glance_is_enough() {
    on_every_tmux(|home| {
        let server = loaded(home, "");
        let (work, _client) = (server.new_window("work"), server.attach());
        run(&work, "stop");
        server.run(&["select-window", "-t", "work"]);
        server.run(&["select-window", "-t", "home"]);
        work.wait_for_badge("");
    });
}

#[test]
fn attaching_switching_and_detaching_are_looks() {
    on_every_tmux(|home| {
        let server = loaded(home, "");
        let (first, second) = (server.pane("%0"), server.new_session("second"));
        run(&first, "stop");
        run(&second, "stop");
        let client = server.attach();
        first.wait_for_badge("");
        assert_eq!(second.badge(), "done");
        server.run(&["switch-client", "-c", &client.name(), "-t", "second"]);
        second.wait_for_badge("");
        run(&second, "stop");
        server.run(&["detach-client", "-t", &client.name()]);
        second.wait_for_badge("");
    });
}

#[test]
fn nobody_sees_a_detached_session_or_what_is_behind_a_zoom() {
    on_every_tmux(|home| {
        let server = loaded(home, "");
        let (work, hidden) = (server.new_window("work"), server.pane("%0").split());
        server.run(&["resize-pane", "-Zt", "%0"]);
        run(&work, "stop");
        run(&hidden, "stop");
        server.run(&["select-window", "-t", "work", ";", "select-window", "-t", "home"]);
        let _client = server.attach();
        stays(A_WHILE, "both", || work.badge() + &hidden.badge(), "donedone");
        server.run(&["resize-pane", "-Zt", "%0"]);
        hidden.wait_for_badge("");
    });
}

#[test]
fn unread_outlasts_leaving_and_clears_on_the_return() {
    on_every_tmux(|home| {
        let server = loaded(home, "");
        let (claude, other, _client) =
            (Fake::new(&server.pane("%0")), server.new_window("other"), server.attach());
        claude.hook("SessionStart", json!({}));
        run(&claude.pane, "unread");
        other.select();
        stays(A_WHILE, "done", || claude.pane.badge(), "done");
        claude.pane.select();
        claude.pane.wait_for_badge("");
    });
}
