//! The test harness itself: other tests are only as good as what it shows them.

use std::process::{Command, Stdio};

use support::{
    Claude, Client, Home, Reply, Server, Terminal, on_every_tmux, stdout_of, wait_for, wait_for_eq,
};

#[test]
fn a_client_shows_what_is_drawn_and_takes_keys() {
    on_every_tmux(|home| {
        let server = Server::with_config(home, "set -g status-right '#[fg=red]✅'");
        assert_eq!(server.expand("%0", "#{version}")[..3], home.tmux().version[..3]);
        for pane in [server.pane("main:"), server.new_session("other")] {
            assert_eq!(pane.expand("#{window_width}x#{window_height} #{window-size}"), "120x50 latest");
        }
        let work = server.new_window("work");
        let client = server.attach_to("main", Terminal::sized(60, 10));
        let plain = server.attach_to("main", Terminal { locale: Some("C"), ..Terminal::sized(60, 10) });

        assert!(client.wait_for_status("1:work").ends_with('✅'));
        assert!(client.styled_status_line().contains("\x1b[31m"));
        assert!(plain.wait_for_status("1:work").ends_with("__"));

        client.keys(&["C-b", "n"]);
        client.wait_for_status("1:work*");
        client.enter("echo pane $TMUX_PANE;");
        work.wait_for_text("pane %2");
        assert_eq!(client.wait_for_text("pane %2").lines().count(), 10);
        assert_eq!(stdout_of(work.command("tmux").args(["display-message", "-p", "#W"])), "work");
    });
}

#[test]
fn a_plain_terminal_is_outside_tmux() {
    let terminal = Client::shell(&Home::new(), Terminal::default());
    terminal.enter("echo \"[$TMUX$TMUX_PANE$CARGO]\"; command -v claude-status");
    terminal.wait_for_text(&format!("[]\n{}", support::claude_status().display()));
}

#[test]
fn a_killed_server_leaves_its_successor_alone() {
    let home = Home::new();
    let first = Server::start(&home);
    first.kill();
    let second = Server::on_socket(&home, first.socket(), "");
    drop(first);
    assert_eq!(second.expand("%0", "#{pid}"), second.pid().to_string());
}

#[test]
fn nothing_outlives_a_home() {
    let home = Home::new();
    let root = home.root().to_owned();
    let stray = stdout_of(home.command("sh").args(["-c", "sleep 600 >/dev/null 2>&1 & echo $!"]));
    let elsewhere = "(sh -c 'cd /; echo $$; exec sleep 600 >&-' & exec >&-; wait) 2>&- &";
    let descendant = stdout_of(home.command("sh").args(["-c", elsewhere]).stderr(Stdio::null()));
    let server = Server::start(&home).pid().to_string();
    drop(home);

    wait_for_eq("the home's presence", || root.exists(), false);
    for pid in [stray, descendant, server] {
        let state = || Command::new("ps").args(["-o", "stat=", "-p", &pid]).output().unwrap();
        wait_for("the process to end", state, |ps| matches!(ps.stdout.first(), None | Some(b'Z')));
    }
}

#[test]
fn sessions_side_by_side_get_their_own_answers() {
    let home = Home::new();
    let claude = Claude::answering(&home, |request| {
        let prompt = request.texts().into_iter().find(|text| text.starts_with("errand")).unwrap_or_default();
        Reply::text("Working.").hold("answer").then(&prompt.to_uppercase())
    });
    let server = Server::start(&home);
    let panes = [server.new_window("one"), server.new_window("two")];
    for (number, pane) in panes.iter().enumerate() {
        claude.start(pane, "");
        pane.submit(&format!("errand {number}"));
        assert!(!pane.wait_for_text("Working.").contains("ERRAND"));
    }

    claude.release("answer");
    for (number, pane) in panes.iter().enumerate() {
        pane.wait_for_text(&format!("ERRAND {number}"));
    }
    assert_eq!(claude.requests().len(), 2);
}

#[test]
fn a_script_drives_tools_on_an_older_version() {
    let home = Home::new();
    let replies =
        [Reply::on("deploy").bash("toolu_go", "risky-job go"), Reply::on("job go ended").say("Deployed.")];
    let claude = Claude::scripted(&home, replies).with_version("2.1.150");
    let pane = Server::start(&home).pane("main:");
    claude.start(&pane, "");
    pane.wait_for_text("v2.1.150");
    pane.submit("deploy");
    pane.wait_for_text("Do you want to");
    claude.release("go");
    pane.keys(&["Enter"]);
    pane.wait_for_text("Deployed.");
}
