use std::process::Stdio;

use support::{Home, Server, claude_sessions, on_every_tmux, stdout_of};

use crate::{layout, named, panes, picture, refusal};

/// The places of the panes in a window of 120x50, as `name left,top`.
const PLACES: [(&str, &[&str]); 10] = [
    ("agents-mon", &["agents 72,0"]),
    ("cc-mon", &["session 60,0", "tasks 60,25"]),
    ("dashboard", &["activity 48,0", "session 48,30"]),
    ("editor", &["shell 84,0"]),
    ("full-monitor", &["session 72,0", "tasks 72,20", "activity 72,35"]),
    ("git-mon", &["git 72,0"]),
    ("monitor", &["bar 0,40"]),
    ("ralph", &["ralph 72,0"]),
    ("ralph-full", &["ralph 72,0", "session 72,18", "git 72,38"]),
    ("triple", &["shell 60,0", "shell-2 60,25"]),
];

#[test]
fn each_has_its_shape_keeps_the_focus_and_changes_nothing_the_second_time() {
    on_every_tmux(|home| {
        let server =
            Server::with_config(home, "set -g base-index 1\nset -g pane-base-index 7\nset -g status off");
        for (name, places) in PLACES {
            let main = server.new_session(name);
            stdout_of(&mut layout(&main, name));
            let seen = panes(&main, "#{@claude_layout_name} #{pane_left},#{pane_top}");
            assert_eq!(seen[1..], *places, "{name}");
            assert_eq!(main.expand("#{pane_active}"), "1");

            let before = picture(&main);
            let said = stdout_of(&mut layout(&main, name));
            assert_eq!(said.matches("already open").count(), places.len());
            assert_eq!(picture(&main), before);
            server.run(&["kill-session", "-t", main.id()]);
        }
    });
}

#[test]
fn no_name_lists_them() {
    let listed = stdout_of(Home::new().command(claude_sessions()).arg("layout"));
    let names: Vec<_> = listed.lines().map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!(names, PLACES.map(|(name, _)| name));
}

#[test]
fn other_panes_and_windows_are_left_alone() {
    on_every_tmux(|home| {
        let server = Server::start(home);
        let main = server.new_window("behind");
        let neighbour = main.split();
        server.run(&["select-pane", "-t", neighbour.id()]);
        neighbour.wait_for_text("shell>");
        neighbour.type_text("half a line");
        neighbour.wait_for_text("shell> half a line");
        let facts = || neighbour.expand("#{pane_pid} #{pane_active} #{pane_width}x#{pane_height}");
        let before = (facts(), neighbour.screen());

        stdout_of(layout(&server.pane("%0"), "triple").args(["-t", main.id()]));
        assert_eq!(panes(&main, "#{pane_id}").len(), 4);
        assert_eq!((facts(), neighbour.screen()), before);
        assert_eq!(server.pane("%0").expand("#{window_active} #{window_panes}"), "1 1");
    });
}

#[test]
fn a_closed_pane_comes_back_beside_the_main_one_whichever_pane_asks() {
    let server = Server::start(&Home::new());
    let main = server.pane("%0");
    stdout_of(&mut layout(&main, "triple"));
    server.run(&["kill-pane", "-t", named(&main, "shell").id()]);
    let survivor = named(&main, "shell-2");
    stdout_of(&mut layout(&survivor, "triple"));
    assert_eq!(panes(&main, "#{@claude_layout_name}"), ["", "shell", "shell-2"]);
    assert_eq!(survivor.expand("#{pane_width}"), "60");
}

#[test]
fn runs_at_the_same_time_open_each_pane_once() {
    let server = Server::start(&Home::new());
    let main = server.pane("%0");
    let runs: Vec<_> =
        (0..6).map(|_| layout(&main, "triple").stdout(Stdio::null()).spawn().unwrap()).collect();
    assert!(runs.into_iter().all(|mut run| run.wait().unwrap().success()));
    assert_eq!(panes(&main, "#{pane_id}").len(), 3);
}

#[test]
fn a_window_that_is_too_small_is_left_as_it_was() {
    on_every_tmux(|home| {
        let server = Server::start(home);
        let main = server.pane("%0");
        main.split();
        server.run(&["resize-pane", "-t", main.id(), "-y", "2"]);
        let before = picture(&main);
        let said = refusal(&mut layout(&main, "triple"));
        assert!(said.contains(r#"cannot open the pane "shell-2""#) && said.contains("space"), "{said}");
        assert_eq!(picture(&main), before);
    });
}

#[test]
fn a_wrong_name_or_place_is_explained() {
    let home = Home::new();
    let outside = |name| refusal(home.command(claude_sessions()).args(["layout", name]));
    assert!(outside("tripel").contains(r#"no layout "tripel"; choose from agents-mon, cc-mon, dashboard"#));
    assert!(outside("triple").contains("this is not a tmux pane"));
}
