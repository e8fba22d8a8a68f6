//! Live sessions of the real Claude Code.

use std::fs;

use support::{Claude, Home, Pane, Reply, Server, on_every_tmux, wait_for, wait_for_eq};

use crate::fixture::*;

const KEY: &str = "bind a run -b 'claude-sessions popup -t #{pane_id} pick'";

fn current_pane(server: &Server) -> Pane {
    server.pane("main:")
}

#[test]
fn follows_a_live_session_previews_its_pane_and_jumps_to_it() {
    let home = Home::new();
    let claude =
        Claude::scripted(&home, [Reply::on("deploy").bash("toolu_1", "risky-job upload")]).with_plugin();
    conversation(&home, "project", 1, "An old one");
    let server = Server::start(&home);
    let (picker, work, _client) = (server.pane("%0"), server.new_window("work"), server.attach());
    picker.enter("cd ~/project; clear; claude-sessions pick");
    wait_for_cursor(&picker, "An old one");

    claude.start(&work, "--name deployer");
    wait_for_rows(&picker, &["idle     deployer", "An old one"]);
    wait_for_cursor(&picker, "An old one");
    work.submit("deploy");
    wait_for_rows(&picker, &["❓ question deployer", "Bash: risky-job upload", "An old one"]);
    picker.keys(&["Up"]);
    assert!(picker.wait_for_text("Bash needs permission").contains("question · main:1"));

    let blocked = &["deployer", "risky-job"][..];
    for (filter, rows) in [("· live", blocked), ("· question", blocked), ("· closed", &["An old one"])] {
        picker.keys(&["C-t"]);
        picker.wait_for_text(&format!("~/project {filter}"));
        wait_for_rows(&picker, rows);
    }
    picker.keys(&["C-t", "M-t"]);
    let menu = picker.wait_for_text("[ ] question 1");
    let number = |state: &str| {
        menu.split_once(&format!(" [ ] {state}")).unwrap().0.chars().last().unwrap().to_string()
    };
    picker.keys(&[&number("question"), &number("idle"), "Enter"]);
    picker.wait_for_text("~/project · question, idle");
    wait_for_rows(&picker, blocked);

    work.keys(&["Escape"]);
    wait_for_cursor(&picker, "idle");
    // No file tells of this.
    work.type_text("half typed");
    picker.wait_for_text("half typed");
    picker.keys(&["Enter"]);
    wait_for_eq("the current pane", || current_pane(&server).id().to_owned(), work.id());
}

#[test]
fn starts_ends_archives_and_resumes_a_session_in_its_own_folder() {
    let home = Home::new();
    let claude = Claude::scripted(&home, [Reply::on("remember").say("It is teal.")]);
    let server = Server::start(&home);
    let (picker, _client) = (server.pane("%0"), server.attach());
    let opened = || {
        wait_for("another pane", || current_pane(&server).id().to_owned(), |id| id != picker.id());
        current_pane(&server)
    };
    picker.enter("cd ~/project; clear; claude-sessions pick");
    picker.wait_for_text("No conversations yet.");
    picker.keys(&["C-o"]);
    let work = opened();
    work.wait_for_text("for shortcuts");
    work.submit("remember the colour");
    work.wait_for_text("It is teal.");
    work.wait_for_badge("done");

    // Leaving its pane counts as a look.
    picker.select();
    picker.enter("cd; clear; claude-sessions pick --all");
    wait_for_cursor(&picker, "idle");
    picker.keys(&["C-x"]);
    picker.wait_for_text("y/N");
    picker.keys(&["Enter"]);
    picker.wait_until_gone("y/N");
    wait_for_cursor(&picker, "idle");
    picker.keys(&["C-r", "y"]);
    picker.wait_for_text("Ended and archived.");
    picker.wait_for_text("No conversations yet.");
    picker.keys(&["C-v"]);
    wait_for_cursor(&picker, "closed");

    picker.keys(&["Enter"]);
    let resumed = opened();
    resumed.wait_for_text("It is teal.");
    assert_eq!(resumed.expand("#{pane_current_path}"), claude.project().to_str().unwrap());
    let archive = fs::read_to_string(home.path(".local/state/claude-status/archive.json")).unwrap();
    assert!(archive.contains("\"ids\":[]"), "{archive}");
}

#[test]
fn a_key_opens_it_over_the_session_that_is_here() {
    on_every_tmux(|home| {
        let claude = Claude::scripted(home, []).with_plugin();
        conversation(home, "project", 1, "An old one");
        let server = Server::with_config(home, KEY);
        let (work, client) = (server.pane("%0"), server.attach());
        claude.start(&work, "--name mine");
        client.keys(&["C-b", "a"]);
        client.wait_for_text("mine ← you are here");
        client.type_text("old");
        client.wait_for_text("Answer 1.0");
        client.keys(&["C-c"]);
        client.wait_until_gone("An old one");
        assert_eq!(current_pane(&server).id(), work.id());
    });
}

#[test]
fn a_conversation_that_cannot_be_resumed_says_why_and_the_picker_stays() {
    let home = shop();
    let _claude = Claude::scripted(&home, []);
    fs::remove_dir(home.path("blog")).unwrap();
    let terminal = pick(&home, 120, "--all feed");
    wait_for_cursor(&terminal, "Write the feed");
    terminal.keys(&["Enter"]);
    terminal.wait_for_text("No such file");
    terminal.keys(&["C-u"]);
    wait_for_cursor(&terminal, SHOP[0]);
}

#[test]
fn outside_tmux_it_hands_the_terminal_over_and_opens_again_on_our_key() {
    let home = Home::new();
    let claude = Claude::scripted(&home, [Reply::on("hello").say("Hello to you.")]);
    claude.trust(&home.folder("shop"));
    let terminal = pick(&home, 80, "");
    terminal.wait_for_text("No conversations yet.");
    terminal.keys(&["C-o"]);
    terminal.wait_for_text("for shortcuts");
    terminal.submit("hello");
    terminal.wait_for_text("Hello to you.");

    terminal.keys(&["C-x", "l"]);
    terminal.wait_for_text("← you are here");
    terminal.keys(&["C-x"]);
    terminal.wait_for_text("y/N");
    terminal.keys(&["y"]);
    terminal.wait_for_text("exit=0");
}

#[test]
fn with_isolated_it_lists_and_starts_sessions_on_our_own_server_alone() {
    let home = Home::new();
    let claude = Claude::scripted(&home, []).with_plugin();
    let server = Server::start(&home);
    let (picker, work) = (server.pane("%0"), server.new_window("work"));
    claude.start(&work, "--name outsider");
    work.submit("hello");
    work.wait_for_badge("done");
    conversation(&home, "project", 1, "An old one");
    picker.enter("cd ~/project; clear; claude-sessions --isolated pick");
    wait_for_rows(&picker, &["An old one"]);
    picker.keys(&["C-o"]);
    picker.wait_for_text("for shortcuts");
    let sockets = || run_json(&home, ".", &["--isolated", "ls", "--json"]);
    let listed = wait_for("the new session", sockets, |rows| rows.len() == 1);
    assert!(listed[0]["socket"].as_str().unwrap().ends_with("/claude-sessions"), "{listed:?}");
    assert_eq!(server.run(&["list-windows", "-F", "#I"]).lines().count(), 2);
}

#[cfg(target_os = "linux")]
#[test]
fn the_preview_of_a_pane_that_stands_still_costs_no_wake_ups() {
    let home = Home::new();
    let claude = Claude::scripted(&home, []).with_plugin();
    let server = Server::start(&home);
    let (picker, work) = (server.pane("%0"), server.new_window("work"));
    claude.start(&work, "--name still");
    picker.enter("clear; exec claude-sessions pick --all");
    picker.wait_for_text("Claude Code v");
    let threads = format!("/proc/{}/task", picker.expand("#{pane_pid}"));
    let switches = || -> Vec<String> {
        let statuses = fs::read_dir(&threads)
            .unwrap()
            .filter_map(|it| fs::read_to_string(it.ok()?.path().join("status")).ok());
        statuses
            .flat_map(|status| {
                status
                    .lines()
                    .filter(|line| line.contains("ctxt_switches"))
                    .map(String::from)
                    .collect::<Vec<_>>()
            })
            .collect()
    };
    // Longer than the slowest poll would take.
    let sleeps_through = || {
        let before = switches();
        std::thread::sleep(std::time::Duration::from_millis(2500));
        before == switches()
    };
    wait_for("the picker to sleep", sleeps_through, |slept| *slept);
    work.type_text("half typed");
    picker.wait_for_text("half typed");
}
