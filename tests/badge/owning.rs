//! Whose badge it is.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use claude_status::badge::Record;
use serde_json::json;
use support::{Home, Server, stays};

use crate::fake::{A_WHILE, Fake, feed, folder, payload, run, signal};

/// Runs its arguments as a shell line, then fires a hook as an old Claude Code does: through a shell, with no pid.
const OLD_CLAUDE: &str = r#"#!/bin/sh
mkdir -p ~/.claude/sessions; echo '{}' > ~/.claude/sessions/$$.json
fire() { echo "{\"hook_event_name\":\"$1\"}" | sh -c 'claude-status hook; :'; }
eval "$1"; echo ready; read -r _"#;

#[test]
fn claude_is_known_by_its_status_file_under_any_name_and_behind_a_wrapper() {
    let home = Home::new();
    home.script("2.1.150", OLD_CLAUDE);
    home.script("wrapper", "#!/bin/sh\ntimeout --foreground 600 2.1.150 \"$@\"; echo left; read -r _");
    let pane = Server::start(&home).pane("%0");
    pane.enter("wrapper 'fire UserPromptSubmit; 2.1.150 \"fire StopFailure; fire SessionEnd\" </dev/null >/dev/null'");
    pane.wait_for_text("ready");
    assert_eq!(pane.badge(), "running", "the nested Claude must leave the badge alone");
    pane.keys(&["Enter"]);
    pane.wait_for_text("left");
    pane.wait_for_badge("");
}

#[test]
fn print_mode_never_shows_beside_an_interactive_claude() {
    let pane = Server::start(&Home::new()).pane("%0");
    let (mut first, second) = (Fake::in_a_turn(&pane), Fake::new(&pane));
    for event in ["StopFailure", "SessionEnd"] {
        feed(
            second.command("hook").env("CLAUDE_CODE_ENTRYPOINT", "sdk-cli"),
            payload(event, json!({})).as_bytes(),
        );
        assert_eq!(pane.badge(), "running");
    }
    first.kill();
    pane.wait_for_badge("");
}

#[test]
fn of_two_claudes_in_one_pane_the_more_urgent_shows() {
    let pane = Server::start(&Home::new()).pane("%0");
    let (first, mut second) = (Fake::in_a_turn(&pane), Fake::new(&pane));
    second.hook("PermissionRequest", json!({}));
    assert_eq!(pane.badge(), "question");
    first.hook("StopFailure", json!({}));
    stays(A_WHILE, "the second one's badge", || pane.badge(), "question");
    assert_eq!(run(&pane, "list").lines().count(), 3);
    second.kill();
    pane.wait_for_badge("error");
}

#[test]
fn the_end_of_a_suspended_claude_leaves_the_next_one_alone() {
    let pane = Server::start(&Home::new()).pane("%0");
    let (suspended, _next) = (Fake::in_a_turn(&pane), Fake::in_a_turn(&pane));
    suspended.hook("SessionEnd", json!({"reason": "other"}));
    assert_eq!(pane.badge(), "running");
}

#[test]
fn a_reused_pid_inherits_nothing() {
    let server = Server::start(&Home::new());
    let claude = Fake::new(&server.pane("%0"));
    claude.hook("Stop", json!({"session_crons": [{"id": "a"}]}));
    // Make the record and the status file those of an earlier process with this id.
    let watcher = claude.watcher();
    signal(watcher, nix::sys::signal::Signal::SIGKILL);
    support::wait_for("no watcher", || run(&claude.pane, "explain"), |text| text.contains("not running"));
    let path = folder(&server).join(format!("{}-0-{}", server.pid(), claude.pid()));
    let mut record: Record = postcard::from_bytes(&fs::read(&path).unwrap()).unwrap();
    record.owner.process.started = 1;
    record.owner.process.birth = None;
    fs::write(&path, postcard::to_allocvec(&record).unwrap()).unwrap();
    claude.status("busy");
    let earlier = SystemTime::now() - Duration::from_secs(3_600);
    File::options().write(true).open(claude.status_file()).unwrap().set_modified(earlier).unwrap();

    claude.hook("UserPromptSubmit", json!({}));
    claude.hook("Interrupt", json!({}));
    assert_eq!(claude.pane.badge(), "");
}

#[test]
fn the_status_file_is_found_in_another_config_folder() {
    let home = Home::new();
    home.set_env("CLAUDE_CONFIG_DIR", home.path("my config"));
    let claude = Fake::new(&Server::start(&home).pane("%0"));
    let status_file = format!("my config/sessions/{}.json", claude.pid());
    home.write(&status_file, r#"{"status":"busy"}"#);
    claude.hook("UserPromptSubmit", json!({}));
    home.write(&status_file, r#"{"status":"shell"}"#);
    claude.pane.wait_for_badge("shells");
}

#[test]
fn a_claude_that_was_alone_in_its_pane_does_not_hide_a_later_one() {
    let server = Server::start(&Home::new());
    let pane = server.pane("%0");
    let first = Fake::new(&pane);
    for event in ["UserPromptSubmit", "StopFailure"] {
        first.hook(event, json!({}));
    }
    let second = Fake::new(&pane);
    second.hook("PermissionRequest", json!({}));
    first.hook("UserPromptSubmit", json!({}));
    assert_eq!(pane.badge(), "question");
}
