use std::fs;

use serde_json::json;
use support::{Server, on_every_tmux, stdout_of, wait_for, wait_for_eq};

use crate::world::{World, assert_has, pane_of, started, text};

#[test]
fn what_was_open_comes_back_and_what_was_quit_does_not() {
    let world = World::new();
    let kept = world.start(&["--name", "kept", "--model", "sonnet", "--", "--tools", "Read", "Grep"]);
    let [fresh, quit, _] = ["fresh", "quit", "killed"].map(|name| world.start(&["--name", name]));
    let server = world.isolated();
    let pane = pane_of(&server, &kept);
    world.ask(&pane, "before the clear");
    pane.submit("/clear");
    pane.wait_for_badge("");
    world.ask(&pane, "after the clear");
    let id = world.column("id", &["--status", "done"]).remove(0);
    wait_for("the new id to be noted", || world.noted(), |list| list.contains(&id));
    pane_of(&server, &quit).submit("/exit");
    world.run(&["kill", "-f", "killed"]);
    wait_for("the quit to be noted", || world.noted(), |list| !list.contains(text(&quit["id"])));
    assert_eq!(world.run(&["restore"]), "");

    // A shutdown may reach Claude before tmux.
    world.signal(&kept, "TERM");
    world.reboot(&server);
    assert_eq!(world.run(&["restore"]).lines().count(), 2);
    let server = world.isolated();
    assert_eq!(world.column("name", &["--sort", "name"]), ["fresh", "kept"]);
    assert_eq!(world.column("id", &["--sort", "name"]), [text(&fresh["id"]), &id]);
    let request = world.ask(&pane_of(&server, &world.list(&["--sort", "name"])[1]), "go on").body;
    assert_has(text(&request["model"]), "sonnet");
    let tools: Vec<_> = request["tools"].as_array().unwrap().iter().map(|tool| text(&tool["name"])).collect();
    assert_eq!(["Grep", "Read", "Bash"].map(|tool| tools.contains(&tool)), [true, true, false]);
    assert_has(&request.to_string(), "after the clear");
    assert!(!request.to_string().contains("before the clear"));
    assert_eq!(world.run(&["restore"]), "");
}

#[test]
fn sessions_return_to_their_panes_and_never_to_a_busy_one() {
    let mut world = World::new();
    world.claude = world.claude.with_plugin();
    let project = world.claude.project();
    // What tmux-resurrect leaves: the same windows and panes, each with a shell in its old folder.
    let lay_out = |server: &Server| {
        let open = |command, target| {
            server.new_pane(&[command, "-d", "-t", target, "-c", project.to_str().unwrap()])
        };
        let panes =
            [open("new-window", "main:1"), open("split-window", "main:1"), open("new-window", "main:2")];
        panes.iter().for_each(|pane| drop(pane.wait_for_text("shell>")));
        panes
    };
    let server = Server::start(&world.home);
    stdout_of(&mut world.command_in(&server.pane("%0"), &["restore", "--track"]));
    for (pane, name) in lay_out(&server).iter().zip(["top", "bottom", "crowded"]) {
        world.claude.start(pane, &format!("--name {name}"));
        pane.submit(&format!("I am {name}"));
        pane.wait_for_text("Nothing more.");
    }
    let closed = started(&mut world.command_in(&server.pane("%0"), &["new", "-d", "--json"]));
    server.run(&["kill-pane", "-t", text(&closed["pane"])]);
    wait_for("the closed pane to be forgotten", || world.noted(), |list| !list.contains(text(&closed["id"])));
    let ids = world.column("id", &["--sort", "name"]);
    world.reboot(&server);

    let server = Server::on_socket(&world.home, server.socket(), "");
    let [top, bottom, crowded] = lay_out(&server);
    crowded.enter("sh -c 'echo $((6 * 7)); cat; true'");
    crowded.wait_for_text("42");
    bottom.type_text("half typed");
    server.pane("%0").enter("claude-sessions restore");
    top.wait_for_text("I am top");
    bottom.wait_for_text("I am bottom");
    wait_for_eq("the sessions", || world.column("id", &["--sort", "name"]), ids);
    assert_eq!(world.column("where", &["--sort", "name"]), ["main:1", "main:3", "main:1"]);
    assert!(!crowded.screen().contains("claude-sessions"));
}

#[test]
fn a_session_that_cannot_come_back_is_reported_and_kept() {
    let world = World::fake();
    let folder = world.project("unmounted");
    let session = world.start(&[folder.to_str().unwrap()]);
    world.reboot(&world.isolated());
    fs::remove_dir(&folder).unwrap();

    let (code, complaint) = world.fail(&["restore"]);
    assert_has(&complaint, "cannot use the folder ~/unmounted");
    assert_eq!(code, 1);
    fs::create_dir(&folder).unwrap();
    assert_has(&world.run(&["restore"]), &text(&session["id"])[..8]);
}

#[test]
fn a_killed_session_stays_ended_even_if_its_server_goes_before_it() {
    let mut world = World::new();
    let stop = format!("sleep 0.5; tmux -S '{}' kill-server; sleep 0.5", world.isolated_socket().display());
    let hooks = json!({"hooks": {"SessionEnd": [{"hooks": [{"type": "command", "command": stop}]}]}});
    world.claude = world.claude.with_settings(hooks);
    let (session, server) = (world.start(&["--name", "last"]), world.isolated());
    server.run(&["new-window", "-d", "claude-sessions kill -f last"]);
    world.wait_for_sessions(0);
    wait_for("the server to end", || server.try_run(&["list-sessions"]).is_err(), |has_ended| *has_ended);
    assert!(!world.noted().contains(text(&session["id"])));
}

#[test]
fn a_shell_takes_its_session_in_any_editing_mode_and_its_neighbours_get_no_keys() {
    on_every_tmux(|home| {
        let world = World::fake_in(home);
        let project = world.claude.project();
        let server = Server::start(home);
        let here = server.pane("%0");
        (0..3).for_each(|_| drop(started(&mut world.command_in(&here, &["new", "-d", "--json"]))));
        world.reboot(&server);

        let server = Server::on_socket(home, server.socket(), "");
        let shells = [("vi", "Escape"), ("vi", "x"), ("emacs", "C-a")].map(|(mode, key)| {
            let pane = server.new_pane(&["new-window", "-d", "-t", "main:", "-c", project.to_str().unwrap()]);
            pane.enter(&format!("set -o {mode}; echo mode-$?"));
            pane.wait_for_text("mode-0");
            pane.type_text("touch half-typed");
            pane.keys(&[key]);
            pane
        });
        let neighbour = server.new_pane(&["split-window", "-d", "-t", shells[0].id(), "cat"]);
        server.run(&["set", "-w", "-t", neighbour.id(), "synchronize-panes", "on"]);
        server.run(&["copy-mode", "-t", shells[1].id()]);
        world.run(&["restore"]);
        assert_eq!(world.column("pane", &["--sort", "where"]), shells.each_ref().map(|pane| pane.id()));
        assert_eq!(neighbour.screen(), "");
        assert_eq!(fs::read_dir(&project).unwrap().count(), 1);
    });
}

#[test]
fn the_shell_that_restore_is_typed_in_is_left_alone_and_windows_keep_their_names() {
    let world = World::fake();
    let server = Server::start(&world.home);
    let session =
        started(&mut world.command_in(&server.pane("%0"), &["new", "-d", "--json", "--name", "api"]));
    server.run(&["rename-window", "-t", text(&session["pane"]), "renamed"]);
    started(&mut world.command_in(&server.pane("%0"), &["new", "-d", "--json", "--name", "web"]));
    world.reboot(&server);

    let server = Server::on_socket(&world.home, server.socket(), "");
    let shell = server.pane("%0");
    shell.enter("cd project; claude-sessions restore; echo code-$?");
    let screen = shell.wait_for_text("code-0");
    assert_has(&screen, "api  ~/project  main:1");
    assert_eq!(world.column("where", &["--sort", "name"]), ["main:1", "main:2"]);
    assert_eq!(["main:1", "main:2"].map(|window| server.expand(window, "#W")), ["renamed", "web"]);
    assert!(!screen.contains(" host "), "{screen}");
}

#[test]
fn a_conversation_of_another_account_is_resumed_after_its_transcript_has_moved() {
    let world = World::fake();
    let work = world.home.folder("work");
    let session = started(world.command(&["new", "-d", "--json"]).env("CLAUDE_CONFIG_DIR", &work));
    world.reboot(&world.isolated());
    let folder = std::path::Path::new(text(&session["transcript"])).parent().unwrap();
    fs::rename(folder, work.join("projects/-a-worktree")).unwrap();

    world.run(&["restore"]);
    assert!(world.arguments_of(&world.list(&[])[0]).contains(&format!("--resume={}", text(&session["id"]))));
}
