//! The two plugins as `setup` installs them: what the hooks run, and who gets the skills.

use std::fs;
use std::process::{Command, Stdio};

use support::{Home, Pane, Server, claude_status, stdout_of, wait_for};

use crate::setup::{json_in, with_idle_claude};
use crate::user::{User, outcome};

/// The command that Claude Code runs for `StopFailure`, with that payload.
fn failure_hook(user: &User, pane: &Pane) -> Command {
    let hook = json_in(&user.data("marketplace/hooks.json"))["hooks"]["StopFailure"][0]["hooks"][0].take();
    let root = user.data("marketplace");
    let program = hook["command"].as_str().unwrap().replace("${CLAUDE_PLUGIN_ROOT}", root.to_str().unwrap());
    let payload = user.home.write("tmp/payload", r#"{"hook_event_name":"StopFailure","session_id":"s"}"#);
    let mut command = pane.command(program);
    command.args(hook["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()));
    command.env("CLAUDE_PID", std::process::id().to_string());
    command.stdin(Stdio::from(fs::File::open(payload).unwrap()));
    command
}

#[test]
fn hooks_need_no_shell_yet_follow_the_binary_when_it_is_replaced_or_gone() {
    let user = with_idle_claude(Home::new());
    user.status(&["setup"]);
    let pane = Server::start(&user.home).pane("%0");
    for file in ["hooks.json", "plugin/hooks-interrupt.json"] {
        assert!(!fs::read_to_string(user.data("marketplace").join(file)).unwrap().contains("hook.sh"));
    }
    let script = user.data("marketplace/plugin/hook.sh");
    fs::rename(&script, user.home.path("aside")).unwrap();
    assert_eq!(outcome(&mut failure_hook(&user, &pane)), (0, String::new()));
    pane.wait_for_badge("error");
    fs::rename(user.home.path("aside"), &script).unwrap();

    let other = user.home.script("other", "#!/bin/sh\necho other \"$@\"\n");
    assert_eq!(stdout_of(failure_hook(&user, &pane).env("CLAUDE_STATUS_BIN", &other)), "other hook");
    fs::rename(other, user.data("claude-status")).unwrap();
    assert_eq!(stdout_of(&mut failure_hook(&user, &pane)), "other hook");

    fs::remove_file(user.data("claude-status")).unwrap();
    let untouched = pane.split();
    assert_eq!(outcome(&mut failure_hook(&user, &untouched)), (0, String::new()));
    assert_eq!(untouched.expand("#{@claude_pane_status}"), "");
}

#[test]
fn the_skills_come_only_with_their_own_plugin() {
    let user = User::new();
    user.status(&["setup"]);
    user.claude.release("reply");
    let is_offered_skills = || {
        let before = user.claude.requests().len();
        stdout_of(user.home.command("claude").args(["-p", "hello"]).stdin(Stdio::null()));
        let requests = wait_for("a request", || user.claude.requests(), |all| all.len() > before);
        format!("{:?}", requests[before]).contains("Run a dev server, watcher")
    };
    assert!(!is_offered_skills());
    user.claude_plugin(&["install", "tmux-sessions@claude-status"]);
    assert!(is_offered_skills());
    let said = stdout_of(user.home.command(claude_status()).arg("uninstall"));
    assert!(said.contains("Uninstalled the plugin tmux-sessions@claude-status"), "{said}");
}
