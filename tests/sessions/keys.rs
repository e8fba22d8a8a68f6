//! The isolated server, as a user meets it.

use support::{Server, on_every_tmux, stdout_of, wait_for, wait_for_eq};

use crate::world::{World, assert_has, pane_of, text};

#[test]
fn the_bare_command_starts_or_attaches_and_the_prefix_keys_work() {
    on_every_tmux(|home| {
        let world = World::scripted(home, []);
        let terminal = world.terminal(&world.project("a #1 project"), "claude-sessions");
        terminal.wait_for_text("for shortcuts");
        terminal.wait_for_status("C-x l list  n new");
        let first = world.wait_for_sessions(1).remove(0);

        terminal.keys(&["C-x", "d"]);
        terminal.wait_for_text("[detached");
        terminal.enter("clear; claude-sessions");
        terminal.wait_for_text("for shortcuts");
        assert_eq!(world.column("id", &[]), [text(&first["id"])]);

        terminal.keys(&["C-x", "r"]);
        terminal.wait_for_text("Remote Control is off for ~/a #1 project. Turn it on?");
        terminal.keys(&["y", "Enter"]);
        terminal.wait_for_text("You must be logged in to use Remote Control");
        terminal.wait_for_text("Press Enter to close");
        terminal.keys(&["Enter"]);
        terminal.wait_until_gone("Press Enter to close");

        terminal.keys(&["C-x", "l"]);
        terminal.wait_for_text(text(&first["name"]));
        terminal.keys(&["C-c"]);
        // The picker clears its screen before its popup closes, and a key in between would be lost.
        let is_back = |screen: &String| screen.contains("for shortcuts") && !screen.contains("└─");
        wait_for("the picker to close", || terminal.screen(), is_back);
        terminal.wait_until_gone(text(&first["name"]));

        terminal.keys(&["C-x", "n"]);
        assert_eq!(world.wait_for_sessions(2)[0]["cwd"], first["cwd"]);
        terminal.wait_for_status("2 a #1 project");
        terminal.wait_for_text("for shortcuts");
        terminal.submit("/exit");
        terminal.wait_for_text("shell>");
        assert_eq!(world.wait_for_sessions(1)[0]["id"], first["id"]);
    });
}

#[test]
fn the_usage_panel_is_no_session_and_closes_with_escape_or_q() {
    let world = World::new();
    let terminal = world.terminal(&world.claude.project(), "claude-sessions");
    terminal.wait_for_text("for shortcuts");
    let session = world.wait_for_sessions(1).remove(0);
    terminal.keys(&["C-x", "u"]);
    terminal.wait_for_text("Total duration");
    assert_eq!(world.column("id", &[]), [text(&session["id"])]);
    terminal.keys(&["Escape"]);
    terminal.wait_until_gone("└─");
    terminal.keys(&["C-x", "u"]);
    terminal.wait_for_text("Total duration");
    terminal.keys(&["q"]);
    terminal.wait_until_gone("└─");

    // Claude would wait for an `fg` that nobody can type.
    terminal.keys(&["C-z"]);
    terminal.wait_for_text("for shortcuts");
    let server = world.isolated();
    wait_for(
        "Claude to take keys again",
        || {
            terminal.type_text("x");
            pane_of(&server, &session).screen()
        },
        |screen| screen.contains("❯ x"),
    );
}

#[test]
fn it_nests_in_the_users_tmux_and_finds_its_way_back_out() {
    let world = World::fake();
    let outer = Server::start(&world.home);
    let (pane, client) = (outer.pane("%0"), outer.attach());
    stdout_of(&mut world.command_in(&pane, &["new", "-d", "--name", "outer"]));
    pane.enter("cd project; claude-sessions --isolated");
    client.wait_for_text("C-x l list");
    let inner = world.isolated();
    assert_eq!(world.wait_for_sessions(2).len(), 2);

    let other = inner.attach_to("project", support::Terminal::default());
    let clients = || inner.run(&["list-clients"]).lines().count();
    assert_eq!(clients(), 2);
    other.keys(&["C-x", "d"]);
    wait_for_eq("the clients", clients, 1);
    stdout_of(&mut world.command_in(&inner.pane("%0"), &["attach", "outer"]));
    assert_eq!(outer.expand("main:", "#{window_name}"), "outer");

    let terminal = world.terminal(world.home.root(), "claude-sessions attach -d project:1");
    terminal.wait_for_status("C-x l list");
    pane.wait_for_text("[detached");
}

#[test]
fn an_upgrade_reaches_the_running_server() {
    let world = World::fake();
    world.start(&[]);
    let (server, newer) = (world.isolated(), world.home.folder("it's #2"));
    stdout_of(
        world.home.command("cp").args([support::claude_sessions(), support::claude_status()]).arg(&newer),
    );
    server.run(&["unbind", "l"]);

    let terminal = world.terminal(&world.claude.project(), "../it*/claude-sessions");
    terminal.wait_for_status("C-x l list");
    assert_has(&server.run(&["list-keys", "-T", "prefix", "l"]), "pick");
    assert_has(&server.run(&["show", "-gv", "@claude_program"]), "s ##2");
    terminal.keys(&["C-x", "r"]);
    terminal.wait_for_text("Remote Control is off");
}

#[test]
fn from_a_popup_a_session_of_another_server_gets_a_window() {
    let world = World::fake();
    world.start(&["--name", "far"]);
    let server =
        Server::with_config(&world.home, "bind a run -b 'claude-sessions popup -t #{pane_id} attach far'");
    let client = server.attach();
    client.keys(&["C-b", "a"]);
    client.wait_for_status("1:claude*");
    client.wait_for_text("C-x l list");
    client.wait_until_gone("└─");
}

#[test]
fn a_layout_s_monitors_go_with_claude_and_its_shells_stay() {
    let world = World::new();
    let terminal = world.terminal(&world.claude.project(), "claude-sessions new --layout git-mon");
    terminal.wait_for_text("No repository yet");
    terminal.wait_for_text("for shortcuts");
    let server = world.isolated();
    let other = world.start(&["--layout", "editor"]);
    let names = || server.run(&["list-panes", "-aF", "<#{@claude_layout_name}>"]);
    terminal.submit("/exit");
    terminal.wait_for_text("[detached");
    wait_for_eq("the panes", names, "<>\n<shell>");

    assert_eq!(world.fail(&["new", "-d", "--layout", "cc-mon", "--", "--no-such-flag"]).0, 1);
    world.run(&["layout", "cc-mon", "-t", text(&other["pane"])]);
    world.run(&["kill", "-f", "--all"]);
    wait_for_eq("the panes", names, "<shell>");
}
