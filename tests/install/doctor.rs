//! Each link is broken in turn. `doctor` has to name it, and its fix has to work.

use std::fs;

use claude_status::badge;
use serde_json::json;
use support::{Pane, claude_status, stdout_of, wait_for};

use crate::project::{binary_of_version, next_version};
use crate::user::{User, assert_says, outcome};

fn doctor(pane: &Pane) -> (i32, String) {
    outcome(pane.command(claude_status()).arg("doctor"))
}

/// The fix that follows a finding.
#[track_caller]
fn fix_for(pane: &Pane, finding: &str) -> String {
    let (code, said) = doctor(pane);
    assert_says(&said, finding);
    assert_eq!(code, i32::from(said.contains("FAIL")));
    let next = said.lines().skip_while(|line| !line.contains(finding)).nth(1).unwrap();
    next.trim().strip_prefix("fix: ").unwrap().to_owned()
}

#[track_caller]
fn mend(pane: &Pane, finding: &str) {
    let fix = fix_for(pane, finding).replacen("claude-status ", "\"$0\" ", 1);
    stdout_of(pane.command("sh").args(["-c", &fix]).arg(claude_status()));
    assert!(!doctor(pane).1.contains(finding), "{fix} did not mend {finding:?}");
}

#[test]
fn the_claude_code_half() {
    let user = User::new();
    let pane = user.start_tmux().pane("main:");
    mend(&pane, "FAIL  the plugin is not installed in ~/.claude");
    user.claude_plugin(&["disable", "tmux-status@claude-status"]);
    mend(&pane, "FAIL  the plugin is disabled");
    fs::remove_dir_all(user.data("marketplace")).unwrap();
    mend(&pane, "FAIL  the plugin's marketplace is gone");
    fs::remove_file(user.data("marketplace/plugin/hook.sh")).unwrap();
    mend(&pane, "FAIL  the plugin's files are missing");
    fs::remove_file(user.data("claude-status")).unwrap();
    mend(&pane, "FAIL  hooks run ~/.local/share/claude-status/claude-status, which is missing");
    fs::remove_file(user.data("claude-status")).unwrap();
    binary_of_version(&user.home, &next_version(), &user.data("claude-status"));
    mend(&pane, "FAIL  hooks run ~/.local/share/claude-status/claude-status, whose version is 9");
    fs::remove_file(user.home.path(".local/bin/claude-status")).unwrap();
    mend(&pane, "warn  claude-status is not on PATH");
    mend(&pane, "FAIL  the badges are not loaded");
    assert_eq!(doctor(&pane).0, 0);

    let settings = user.home.path(".claude/settings.json");
    let as_windows_saves_it =
        format!("\u{feff}{}", fs::read_to_string(&settings).unwrap().replace('\n', "\r\n"));
    fs::write(&settings, as_windows_saves_it).unwrap();
    assert_eq!(doctor(&pane).0, 0);
    fs::write(&settings, json!({ "disableAllHooks": true }).to_string()).unwrap();
    assert_says(&fix_for(&pane, "FAIL  all hooks are switched off"), "disableAllHooks");
    fs::write(&settings, "{").unwrap();
    fix_for(&pane, "is not valid JSON");
}

#[test]
fn behind_ssh_or_su_a_tmux_that_is_installed_need_not_run() {
    let user = User::new();
    let out_of_reach = format!("{},1,0", user.home.path("tmp/gone").display());
    for (name, value) in [("TERM", "tmux-256color"), ("TMUX", &out_of_reach), ("CLAUDE_STATUS_RELAY", "on")] {
        let run = |verb| stdout_of(user.home.command(claude_status()).arg(verb).env(name, value));
        assert_says(&run("setup"), "Sessions report through this terminal");
        assert_says(&run("doctor"), "ok    sessions report through this terminal");
    }
}

#[test]
fn the_tmux_half() {
    let user = User::new();
    assert_says(
        &outcome(user.home.command(claude_status()).arg("doctor")).1,
        "FAIL  no tmux server is running",
    );
    user.home.write(".tmux.conf", "bind g new-window\n");
    let server = user.start_tmux();
    let (pane, early) = (server.pane("main:"), server.new_window("early"));
    user.claude.start(&early, "");
    stdout_of(pane.command(claude_status()).args(["setup", "--tmux"]));
    wait_for("the session", || doctor(&pane).1, |said| said.contains("ok    sessions that report: 1"));
    assert_says(&doctor(&pane).1, "ok    the keys after the prefix are N next, b back, G menu");
    server.run(&["unbind", "b"]);
    assert_says(&fix_for(&pane, "warn  prefix b does not run back"), "@claude_back_key");

    let ours = claude_status::tmux::Server::at(server.socket());
    badge::watcher::clear_all(&badge::Registry::new(&ours, server.pid() as u32)).unwrap();
    fix_for(&pane, "warn  the Claude in main:1 early has not been noticed");
    mend(&pane, "warn  the server's watcher is not running");

    assert_says(&user.status(&["-S", server.socket().to_str().unwrap(), "doctor"]), "hooks are in place");

    server.run(&["set-hook", "-g", "window-linked", "display hello"]);
    mend(&pane, "FAIL  hooks are missing: window-linked");
    server.run(&["set-window-option", "-g", "window-status-current-format", "#W"]);
    mend(&pane, "FAIL  window-status-current-format lacks the badge");
    server.run(&["set-option", "-g", "status", "off"]);
    mend(&pane, "warn  the status line is hidden");
    server.run(&["set-option", "-g", "@claude_badge_auto_append", "off"]);
    stdout_of(pane.command(claude_status()).arg("load"));
    assert_says(&fix_for(&pane, "FAIL  window-status-format lacks the badge"), "#{E:@claude_badge_fmt}");

    let moved = user.home.path("moved/claude-status");
    binary_of_version(&user.home, crate::user::VERSION, &moved);
    stdout_of(pane.command(&moved).arg("load"));
    fs::remove_file(moved).unwrap();
    mend(&pane, "FAIL  the server runs ~/moved/claude-status, which is missing");

    stdout_of(pane.command("sh").args(["-c", "echo not json | \"$0\" hook"]).arg(claude_status()));
    fix_for(&pane, "ago: a hook in pane main:0 ");

    // What a hook says of a server that has ended is nothing to the next one.
    server.kill();
    stdout_of(pane.command(claude_status()).arg("stop"));
    std::thread::sleep(std::time::Duration::from_millis(20));
    let next = support::Server::on_socket(&user.home, server.socket(), "source-file ~/.tmux.conf");
    let said = doctor(&next.pane("main:")).1;
    assert!(said.contains("hooks are in place") && !said.contains("failed"), "{said}");
}

#[test]
fn what_the_shell_plugin_has_left() {
    let user = User::new();
    let plugins = json!([{ "name": "tmux-claude-status", "source": "./" }]);
    let manifest =
        json!({ "name": "tmux-claude-status", "owner": { "name": "someone" }, "plugins": plugins });
    user.home.write("old/.claude-plugin/marketplace.json", manifest.to_string());
    user.claude_plugin(&["marketplace", "add", user.home.path("old").to_str().unwrap()]);
    user.home.write(
        ".tmux.conf",
        "set -g @plugin 'someone/tmux-claude-status'\n\
         set-hook -g session-window-changed 'if -F \"#{@claude_badge_clear_on_visit}\" \"set -wu @claude_status\"'\n",
    );
    let pane = user.start_tmux().pane("main:");
    mend(&pane, "warn  Claude Code still has the shell plugin");
    mend(&pane, "warn  tmux still has a hook of the shell plugin");
    assert_says(&fix_for(&pane, "warn  ~/.tmux.conf still loads the shell plugin"), "@plugin 'someone/");
}

#[test]
fn notifications() {
    let user = User::new();
    let server = user.start_tmux();
    let (pane, client) = (server.pane("main:"), server.attach());
    stdout_of(pane.command(claude_status()).arg("load"));
    let test = || outcome(pane.command(claude_status()).args(["doctor", "--notify"])).1;
    let set = |option: &str, value: &str| drop(server.run(&["set", "-g", option, value]));
    assert_says(&test(), "FAIL  notifications are off");

    set("@claude_notify", "mesage");
    assert_says(&fix_for(&pane, "warn  @claude_notify has \"mesage\""), "message bell");
    set("@claude_notify_states", "done,finished");
    assert_says(&fix_for(&pane, "warn  @claude_notify_states has \"finished\""), "question");
    set("@claude_notify_command", "echo 'unclosed");
    fix_for(&pane, "warn  @claude_notify_command is not valid");

    set("display-time", "60000");
    set("@claude_notify", "message");
    set("@claude_notify_states", "done");
    set("@claude_notify_command", "echo \"$CLAUDE_STATUS_TITLE\" >told");
    assert_says(&doctor(&pane).1, "ok    notifications go to: message, command");
    assert!(!user.home.path("told").exists());
    assert_says(&test(), "ok    sent a test to command");
    client.wait_for_status("This is a test");
    assert_eq!(fs::read_to_string(user.home.path("told")).unwrap(), "Claude has a question\n");
    set("@claude_notify_command", "echo no route >&2; exit 3");
    assert_says(&test(), "FAIL  the test to command failed: no route");
}
