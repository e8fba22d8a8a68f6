//! The badge and the monitor, in tmux.

use support::{Claude, Pane, Reply, Server, claude_sessions, stdout_of, wait_for};

use crate::{configure, project, status, worker};

fn pane_in_project(server: &Server) -> Pane {
    server.load_plugin();
    let pane = server.new_window("loop");
    pane.enter("cd ~/project; echo there$?");
    pane.wait_for_text("there0");
    pane
}

#[test]
fn the_badge_and_the_monitors_follow_a_loop_to_its_end() {
    let home = project("- [ ] quick\n- [ ] slow\n");
    let claude = worker(&home).with_plugin();
    let server = Server::start(&home);
    let pane = pane_in_project(&server);
    let opened = stdout_of(pane.command(claude_sessions()).args(["layout", "ralph-full"]));
    let panes: Vec<Pane> = opened.lines().map(|line| server.pane(line.split(' ').next().unwrap())).collect();
    let (monitor, session) = (&panes[0], &panes[1]);
    monitor.wait_for_text("No Ralph loop in ~/project");

    pane.enter("claude-sessions ralph start -- $CLAUDE_ARGS; echo exit$?");
    let is_in_round_2 = |screen: &String| {
        ["Running: round 2", "1/2 50%", "[ ] slow"].iter().all(|part| screen.contains(part))
            && !screen.contains("quick")
    };
    wait_for("round 2 in the monitor", || monitor.screen(), is_in_round_2);
    assert_eq!(pane.badge(), "running");
    monitor.keys(&["x"]);
    monitor.wait_for_text("[x] quick");
    wait_for(
        "round 2 in the session monitor",
        || session.screen(),
        |it| it.contains("Read") && !it.contains("Ticked"),
    );

    claude.release("slow");
    pane.wait_for_text("exit0");
    pane.wait_for_badge("done");
    monitor.wait_for_text("Completed: every box is ticked");
    monitor.wait_for_text("2/2 100%");
}

#[test]
fn the_badge_is_loop_between_rounds_and_ctrl_c_clears_it_there_or_in_a_round() {
    let home = project("- [ ] quick\n- [ ] slow\n");
    configure(&home, "pause = 600");
    let _claude = worker(&home).with_plugin();
    let pane = pane_in_project(&Server::start(&home));
    for (line, badge) in [("Ticked one.", "loop"), ("› Read", "running")] {
        pane.enter("clear; claude-sessions ralph start -- $CLAUDE_ARGS");
        pane.wait_until_gone("Cancelled");
        pane.wait_for_text(line);
        pane.wait_for_badge(badge);
        pane.keys(&["C-c"]);
        pane.wait_for_text("Cancelled");
        pane.wait_for_badge("");
    }
    assert_eq!(status(&home)["rounds"][1]["outcome"], "interrupted");
}

#[test]
fn a_loop_that_gives_up_leaves_an_error_badge() {
    let home = project("- [ ] a\n");
    let _claude = Claude::scripted(&home, [Reply::text("No.")]).with_plugin();
    let pane = pane_in_project(&Server::start(&home));
    pane.enter("claude-sessions ralph start --max-stalled 1 -- $CLAUDE_ARGS; echo exit$?");
    pane.wait_for_text("exit1");
    pane.wait_for_badge("error");
}

#[test]
fn closing_the_pane_cancels_the_loop() {
    let home = project("- [ ] slow\n");
    let _claude = worker(&home);
    let pane = pane_in_project(&Server::start(&home));
    pane.enter("claude-sessions ralph start");
    pane.wait_for_text("› Read");
    pane.server().run(&["kill-pane", "-t", pane.id()]);
    wait_for("the loop to stop", || status(&home), |status| status["status"] == "cancelled");
}

#[test]
fn the_monitor_notices_a_crash() {
    let home = project("- [ ] slow\n");
    let _claude = worker(&home);
    let monitor = pane_in_project(&Server::start(&home));
    monitor.enter("claude-sessions monitor ralph");
    let mut process = crate::start_until_round(&home, &[], 1);
    monitor.wait_for_text("Running: round 1");
    process.kill().unwrap();
    process.wait().unwrap();
    monitor.wait_for_text("Interrupted");
}
