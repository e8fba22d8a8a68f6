//! The real Claude Code, behind ssh and in sandboxes.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use claude_status::system::process;
use support::{Claude, Home, Link, Reply, wait_for_eq};

use crate::agent::{A_WHILE, loaded, print, report};

#[test]
fn both_sides_sleep_while_idle_and_the_badge_goes_with_the_link() {
    if !Link::Ssh.prepare() {
        return;
    }
    let home = Home::new();
    let claude = Claude::scripted(&home, [Reply::text("The answer.")]).with_plugin();
    let server = loaded(&home, "");
    let pane = server.new_window("work");
    let _far = Link::Ssh.open(&pane);
    claude.start(&pane, "");
    pane.submit("a question");
    pane.wait_for_badge("done");

    let own_home = format!("HOME={}", home.root().display());
    let is_watcher = |pid: &u32| {
        process::arguments(*pid).get(1).is_some_and(|word| word == "watch")
            && process::environment(*pid).contains(&own_home)
    };
    let watchers: Vec<u32> = process::all_pids().into_iter().filter(is_watcher).collect();
    assert_eq!(watchers.len(), 2);
    let switches_of = |pid: &u32| {
        let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
        status.split("voluntary_ctxt").skip(1).collect::<String>()
    };
    let switches = || watchers.iter().map(switches_of).collect::<String>();
    let is_quiet = || {
        let before = switches();
        sleep(A_WHILE * 2);
        switches() == before
    };
    wait_for_eq("the watchers to be quiet", is_quiet, true);

    let ssh = process::foreground_program(pane.expand("#{pane_pid}").parse().unwrap()).unwrap();
    nix::sys::signal::kill(nix::unistd::Pid::from_raw(ssh.pid as i32), nix::sys::signal::SIGKILL).unwrap();
    pane.wait_for_badge("");
}

// Only Linux has namespaces of process ids.
#[cfg(not(feature = "portable"))]
#[test]
fn sandboxes_that_share_a_config_folder_keep_their_own_states() {
    let link = Link::SandboxWithSharedConfig;
    if !link.prepare() {
        return;
    }
    let home = Home::new();
    let replies =
        [Reply::default().bash("toolu_1", "risky-job never"), Reply::default().hold("second").say("Done.")];
    let claude = Claude::scripted(&home, replies).with_plugin();
    let server = loaded(&home, "");
    let panes = [server.new_window("first"), server.new_window("second")];
    for pane in &panes {
        link.open(pane);
        // Each then has the same process id, and so the same status file.
        pane.enter("cd project; exec claude $CLAUDE_ARGS");
        pane.wait_for_text("for shortcuts");
    }
    let badges = || panes.each_ref().map(|pane| pane.badge());
    panes[0].submit("ask me");
    wait_for_eq("the badges", badges, ["question", ""]);
    panes[1].submit("work");
    wait_for_eq("the badges", badges, ["question", "running"]);
    support::stays(A_WHILE, "the badges", badges, ["question", "running"]);
    let refusal =
        panes[1].command(support::claude_sessions()).args(["kill", panes[1].id()]).output().unwrap();
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("a sandbox"), "{refusal:?}");
    claude.release("second");
    wait_for_eq("the badges", badges, ["question", "done"]);
    panes[0].keys(&["Escape"]);
    wait_for_eq("the badges", badges, ["", "done"]);
}

#[test]
fn a_thousand_reports_leave_the_screen_and_the_title_alone() {
    let lines: Vec<String> =
        (0..30).map(|number| format!("Line {number} of the answer, with ünïcödé.")).collect();
    let answer_with = |reports: usize| {
        let home = Home::new();
        let reply =
            Reply::text(&lines[..15].join("\n")).hold("go").then(&format!("\n{}", lines[15..].join("\n")));
        let claude = Claude::scripted(&home, [reply]);
        let pane = loaded(&home, "").new_window("work");
        claude.start(&pane, "");
        pane.submit("a question");
        let tty = pane.expand("#{pane_tty}");
        for number in 0..reports {
            fs::write(&tty, report(&format!("running&since={number}"))).unwrap();
            sleep(Duration::from_millis(2));
            if number == reports / 4 {
                claude.release("go");
            }
        }
        claude.release("go");
        pane.wait_for_text("Line 29");
        pane.wait_for_badge("done");
        print(&pane, &report("gone"));
        sleep(A_WHILE);
        // The banner names the home, and the line after the answer says how long it took.
        let screen = pane.screen();
        let from_prompt = screen.lines().skip_while(|line| !line.contains("a question"));
        let steady: Vec<String> =
            from_prompt.filter(|line| !line.starts_with('✻')).map(String::from).collect();
        (steady, pane.expand("#{pane_title}"))
    };
    let undisturbed = answer_with(0);
    assert!(undisturbed.0.len() > lines.len());
    let disturbed = answer_with(1_000);
    let differences: Vec<_> =
        disturbed.0.iter().zip(&undisturbed.0).filter(|(one, other)| one != other).collect();
    assert!(differences.is_empty() && disturbed.0.len() == undisturbed.0.len(), "{differences:#?}");
    assert_eq!(disturbed.1, undisturbed.1);
}
