//! One notification for each real change that nobody is looking at.

use std::fs;

use nix::sys::signal::Signal;
use serde_json::json;
use support::{Home, claude_status, on_every_tmux, stays, stdout_of, wait_for, wait_for_eq};

use crate::fake::{A_WHILE, Fake, HOSTILE, folder, loaded, run, signal};

const LOG: &str = "set -g @claude_notify_command 'echo $CLAUDE_STATUS_STATE $CLAUDE_STATUS_PANE $CLAUDE_STATUS_DETAIL >>~/log; sleep 60'";

fn read(home: &Home, file: &str) -> String {
    fs::read_to_string(home.path(file)).unwrap_or_default()
}

#[test]
fn only_real_changes_out_of_sight_are_told() {
    on_every_tmux(|home| {
        let server = loaded(home, LOG);
        let (claude, _client) = (Fake::in_a_turn(&server.new_window("work")), server.attach());
        run(&server.pane("%0"), "ask");
        claude.status("asking");
        claude.hook("PermissionRequest", json!({"tool_name": "Bash"}));
        wait_for_eq("the log", || read(home, "log"), "question %1 Bash\n");
        claude.status("busy");
        for agents in (0..3).rev() {
            claude.hook("UserPromptSubmit", json!({}));
            claude.hook("Stop", json!({"background_tasks": vec![json!({"type": "subagent"}); agents]}));
        }
        claude.status("idle");
        wait_for_eq("the log", || read(home, "log"), "question %1 Bash\ndone %1\n");
        run(&claude.pane, "end");
        run(&claude.pane, "unread");
        stays(A_WHILE * 2, "the log", || read(home, "log").lines().count(), 2);
    });
}

#[test]
fn a_dialog_that_is_answered_at_once_is_not_told() {
    let home = Home::new();
    let server = loaded(&home, &format!("{LOG}\nset -g @claude_notify_states question,running"));
    let claude = Fake::new(&server.pane("%0"));
    claude.status("busy");
    claude.hook("UserPromptSubmit", json!({}));
    wait_for_eq("the log", || read(&home, "log"), "running %0\n");
    claude.hook("PermissionRequest", json!({}));
    wait_for_eq("the log", || read(&home, "log"), "running %0\nrunning %0\n");
}

#[test]
fn a_terminal_without_the_focus_is_not_looking() {
    let home = Home::new();
    let server = loaded(&home, &format!("{LOG}\nset -g focus-events on"));
    let client = server.attach();
    client.type_text("\x1b[O");
    wait_for(
        "no focus",
        || server.run(&["list-clients", "-F", "#{client_flags}"]),
        |it| !it.contains("focused"),
    );
    run(&server.pane("%0"), "failed");
    wait_for_eq("the log", || read(&home, "log"), "error %0\n");
}

#[test]
fn every_channel_carries_names_as_text() {
    on_every_tmux(|home| {
        for program in ["notify-send", "osascript"] {
            home.script(program, "#!/bin/sh\nprintf '%s\\n' \"$@\" >~/desktop");
        }
        let server = loaded(
            home,
            "set -g @claude_notify 'message bell osc9 osc777 osc99 desktop'\nset -g display-time 60000",
        );
        let (claude, client) = (Fake::new(&server.new_window("work")), server.attach());
        client.server().run(&["pipe-pane", "-t", client.id(), "cat >~/terminal"]);
        claude.hook("PermissionRequest", json!({"tool_name": format!("{HOSTILE}\x1b]0;x\x07\nb")}));
        let text = format!("main:1 work ({HOSTILE} ]0;x  b)");
        client.wait_for_status(&format!("Claude has a question: {}", text.replace("#[", "# [")));
        let bytes = wait_for("the sequences", || read(home, "terminal"), |bytes| bytes.contains("\x1b]99;"));
        assert!(bytes.contains(&format!("\x1b]9;Claude has a question: {text}\x1b\\")), "{bytes:?}");
        assert!(
            bytes
                .contains(&format!("\x1b]777;notify;Claude has a question;{}\x1b\\", text.replace(';', ",")))
        );
        assert!(bytes.contains('\x07'));
        wait_for(
            "the desktop",
            || read(home, "desktop"),
            |it| it.ends_with(&format!("Claude has a question\n{text}\n")),
        );
        assert!(!home.path("ran").exists());
    });
}

#[test]
fn a_job_that_is_its_panes_own_command_is_told_of() {
    let home = Home::new();
    let server = loaded(&home, LOG);
    server.run(&["new-window", "-d", "claude-status", "run", "false"]);
    wait_for_eq("the log", || read(&home, "log"), "error %1\n");
}

#[test]
fn a_notification_waits_for_a_server_that_stalls() {
    let home = Home::new();
    let server = loaded(&home, LOG);
    let (claude, server_pid) = (Fake::in_a_turn(&server.new_window("work")), server.pid() as u32);
    claude.pane.wait_for_badge("running");
    let last_error = folder(&server).join("last-error");
    claude.status("asking");
    claude.hook("PermissionRequest", json!({"tool_name": "Bash"}));
    signal(server_pid, Signal::SIGSTOP);
    wait_for(
        "the timeout",
        || fs::read_to_string(&last_error).unwrap_or_default(),
        |it| it.contains("does not answer"),
    );
    signal(server_pid, Signal::SIGCONT);
    wait_for_eq("the log", || read(&home, "log"), "question %1 Bash\n");
}

#[test]
fn a_scripts_notification_has_the_variables_of_that_script_alone() {
    let home = Home::new();
    let server = loaded(&home, "set -g @claude_notify_command 'echo $CLAUDE_STATUS_STATE $TOPIC >>~/log'");
    let pane = server.new_window("work");
    stdout_of(pane.command(claude_status()).arg("ask").env("TOPIC", "first"));
    wait_for_eq("the log", || read(&home, "log"), "question first\n");
    run(&pane, "failed");
    wait_for_eq("the log", || read(&home, "log"), "question first\nerror\n");
}

#[cfg(target_os = "linux")]
#[test]
fn the_programs_of_notifications_leave_no_zombie() {
    let home = Home::new();
    let server = loaded(&home, "set -g @claude_notify_command 'sleep 0.1; echo $$ >~/pid'");
    run(&server.new_window("work"), "ask");
    let pid = wait_for("the command", || read(&home, "pid"), |pid| pid.ends_with('\n'));
    wait_for_eq("its entry in /proc", || fs::exists(format!("/proc/{}", pid.trim())).unwrap(), false);
}
