//! Compaction and the status line, the warm pool, and Remote Control.

use serde_json::json;
use support::{Home, Reply, wait_for, wait_for_eq};

use crate::world::{World, assert_has, pane_of, text};

/// Claude Code must compact just where the status line says that it will.
fn compacts_at(settings: &str, flags: &[&str], threshold: u64, shown: &str) {
    let replies = [
        Reply::on("nearly full").say("First.").input_tokens(threshold - 1_500),
        Reply::on("just over").say("Second.").input_tokens(threshold + 500),
    ];
    let mut world = World::scripted(&Home::new(), replies);
    world.claude = world.claude.with_settings(json!({
        "statusLine": {"type": "command", "command": "claude-sessions statusline"},
        "hooks": {"PreCompact": [{"hooks": [{"type": "command", "command": "touch ~/compacted"}]}]},
    }));
    world.home.write("project/.claude/settings.json", settings);
    let session = world.start(flags);
    let pane = pane_of(&world.isolated(), &session);
    world.ask(&pane, "hello");
    world.ask(&pane, "nearly full");
    pane.wait_for_text(&format!(" of {shown}) · $"));
    world.ask(&pane, "just over");
    pane.wait_for_text("Second.");
    assert!(!world.home.path("compacted").exists());
    pane.submit("once more");
    wait_for_eq("compaction", || world.home.path("compacted").exists(), true);
}

#[test]
fn compaction_at_a_share_of_a_large_window() {
    compacts_at("{}", &["--compact", "50"], 490_000, "490k");
}

#[test]
fn compaction_at_a_share_of_a_small_window() {
    compacts_at("{}", &["--compact", "50%", "--model", "claude-sonnet-4-5"], 90_000, "90.0k");
}

#[test]
fn compaction_at_a_share_of_the_user_s_own_window() {
    compacts_at(r#"{"autoCompactWindow": 300000}"#, &["--compact", "50"], 140_000, "140k");
}

#[test]
fn compaction_by_default() {
    compacts_at("{}", &[], 367_000, "367k");
}

#[test]
fn a_spare_is_hidden_until_a_matching_new_takes_it() {
    let world = World::new();
    assert_has(&world.fail(&["pool", "fill"]).1, "the pool is off");
    world.configure("[pool]\nsize = 1\n");
    world.run(&["pool", "fill"]);
    let server = world.isolated();
    let spares =
        || server.try_run(&["list-panes", "-st", "_claude-spares", "-F", "#{pane_id}"]).unwrap_or_default();
    wait_for_eq("the pool", || world.run(&["pool"]), "ready     ~/project");
    assert!(world.list(&[]).is_empty());

    let spare = spares();
    let session = world.start(&[]);
    assert_eq!([text(&session["pane"]), text(&session["where"])], [&spare, "project:1"]);
    world.ask(&pane_of(&server, &session), "hello");
    assert_eq!(world.list(&[]).len(), 1);

    wait_for_eq("the pool", || world.run(&["pool"]), "ready     ~/project");
    let stale = spares();
    world.home.write("project/CLAUDE.md", "New rules.\n");
    assert_ne!(text(&world.start(&[])["pane"]), stale);
    assert!(spares().lines().count() == 1 && spares() != stale);
    wait_for_eq("the pool", || world.run(&["pool"]), "ready     ~/project");
    world.run(&["pool", "drain"]);
    assert_eq!((spares(), world.list(&[]).len()), (String::new(), 2));
}

#[test]
fn remote_control_stays_off_without_a_login() {
    let world = World::new();
    let (code, complaint) = world.fail(&["rc", "on"]);
    assert_has(&complaint, "You must be logged in to use Remote Control.");
    assert_eq!(code, 1);
    assert_eq!(world.run(&["rc", "status"]), "Remote Control is off everywhere.");
}

/// The real `claude rc` needs a login. This stand-in only starts a real session, as that does for each visitor.
const LOGGED_IN: &str = r#"#!/bin/sh
[ "$1" = rc ] || exec real-claude "$@"
echo Connected
real-claude -p "from afar" </dev/null
"#;

#[test]
fn remote_control_tags_its_sessions_and_comes_back_with_the_server() {
    let world = World::scripted(&Home::new(), [Reply::on("from afar").hold("never").repeat()]);
    std::fs::rename(world.home.path("bin/claude"), world.home.path("bin/real-claude")).unwrap();
    world.home.script("claude", LOGGED_IN);
    assert_has(&world.run(&["rc"]), "Remote Control is on for ~/project");
    assert_eq!(world.wait_for_sessions(1)[0]["remote"], true);
    assert_has(&world.run(&["ls"]), "[remote]");

    world.isolated().kill();
    world.wait_for_sessions(0);
    assert_eq!(world.run(&["rc", "status"]), "stopped  ~/project");
    assert_eq!(world.start(&[])["remote"], false);
    assert_eq!(world.run(&["rc", "status"]), "running  ~/project");
    world.wait_for_sessions(2);
    assert_has(&world.run(&["rc"]), "off for ~/project");
    wait_for("the remote session to end", || world.run(&["ls"]), |list| !list.contains("[remote]"));
}
