//! `ls` and `kill`, on sessions that were started in every way.

use std::io::Write;
use std::process::Stdio;

use support::{Home, Reply, Server, stdout_of, wait_for, wait_for_eq};

use crate::world::{World, assert_has, failure, pane_of, started, text};

#[test]
fn sessions_without_our_hooks_are_found_in_any_server_and_in_the_background() {
    let world = World::scripted(&Home::new(), [Reply::on("work").say("On it.").hold("never").repeat()]);
    let server = Server::start(&world.home);
    let (pane, neighbour) = (server.pane("%0"), server.pane("%0").split());
    world.claude.start(&pane, "--name by-hand");
    pane.submit("work");
    let terminal = world.terminal(&world.claude.project(), "claude --name outside");
    stdout_of(
        world
            .home
            .command("claude")
            .current_dir(world.claude.project())
            .args(["--bg", "--name", "far", "work"]),
    );

    let sorted = |field| world.column(field, &["--sort", "name"]);
    wait_for_eq("the states", || sorted("state"), ["running", "running", "idle"]);
    assert_eq!(sorted("where"), ["main:0", "background", "terminal"]);
    assert_eq!(world.column("name", &["--hide", "running"]), ["outside"]);
    assert_has(&world.fail(&["attach", "outside"]).1, "outside tmux");

    assert_has(&world.run(&["kill", "-f", "--idle"]), "Ended outside");
    terminal.wait_for_text("shell>");
    terminal.enter("clear; claude-sessions attach far");
    terminal.wait_for_text("On it.");
    world.run(&["kill", "-f", "--all"]);
    assert!(world.list(&[]).is_empty());
    wait_for_eq("the program", || pane.expand("#{pane_current_command}"), "bash");
    assert_eq!(neighbour.expand("#{window_panes}"), "2");
}

#[test]
fn kill_asks_first_and_lists_the_candidates() {
    let world = World::scripted(
        &Home::new(),
        [Reply::on("nest").bash("toolu_1", "claude -p inner"), Reply::on("inner").hold("never")],
    );
    let (one, two, server) =
        (world.start(&["--name", "one"]), world.start(&["--name", "two"]), world.isolated());
    let neighbour = pane_of(&server, &one).split();
    pane_of(&server, &two).submit("nest");
    wait_for("the nested request", || world.claude.requests().len(), |count| *count == 2);
    assert_eq!(world.column("name", &[]), ["two", "one"]);

    let (code, complaint) = world.fail(&["kill", "-f", "project"]);
    assert_eq!(code, 1);
    [&one, &two].iter().for_each(|session| assert_has(&complaint, &text(&session["id"])[..8]));
    assert_has(&world.fail(&["kill", "one"]).1, "-f does not ask");
    let answer = |answer: &str| {
        let mut command = world.command(&["kill", "one"]);
        let mut kill =
            command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        kill.stdin.take().unwrap().write_all(answer.as_bytes()).unwrap();
        (kill.wait().unwrap().code(), world.column("name", &[]).join(" "))
    };
    assert_eq!(answer("\n"), (Some(1), "two one".into()));
    assert_eq!(answer("Y\r\n"), (Some(0), "two".into()));
    wait_for_eq(
        "the panes",
        || neighbour.expand("#{pane_id} #{window_panes}"),
        format!("{} 1", neighbour.id()),
    );
}

#[test]
fn closed_conversations_are_listed_on_request_and_fit_the_terminal() {
    let world = World::new();
    let samples = support::repo().join("tests/samples/projects");
    stdout_of(world.home.command("cp").arg("-R").arg(samples).arg(world.claude.config_dir()));
    let title = format!("\u{1b}]0;owned\u{7}日本語 {}", "long ".repeat(40));
    let line = serde_json::json!({"type": "last-prompt", "lastPrompt": title});
    world.home.write(".claude/projects/-odd/55555555.jsonl", format!("{line}\n{{\"half"));

    assert!(world.list(&[]).is_empty());
    assert_eq!(world.column("state", &["--all"]), ["closed"; 5]);
    let by_id = ["--status", "closed", "--sort", "id"];
    assert_eq!(world.column("title", &by_id)[0], "Add health endpoint");
    assert_eq!(world.column("cwd", &by_id)[0], "/home/user/code/shop-api");
    assert!(!world.run(&["ls", "--all"]).contains('\u{1b}'));

    let terminal = world.terminal(world.home.root(), "clear");
    terminal.resize(80, 24);
    wait_for_eq("the screen", || terminal.screen().trim().to_owned(), "shell>");
    terminal.enter("clear; stty cols 80; claude-sessions ls --all; echo listed");
    let screen = wait_for("the list", || terminal.screen(), |screen| screen.contains("\nlisted"));
    assert_eq!(screen.lines().position(|line| line == "listed"), Some(6), "{screen}");
}

#[test]
fn outside_tmux_a_pane_id_that_two_servers_have_is_ambiguous() {
    let world = World::fake();
    let own = support::Server::start(&world.home);
    let far = world.start(&[]);
    let near = started(&mut world.command_in(&own.pane("%0"), &["new", "-d", "--json"]));
    let twin = world.start(&[]);
    assert_eq!((&far["pane"], &near["pane"]), (&"%0".into(), &twin["pane"]));
    assert_has(&world.fail(&["capture", "%1"]).1, "could be 2 sessions");
    support::stdout_of(&mut world.command_in(&own.pane("%0"), &["kill", "-f", "%1"]));
    assert!(world.column("id", &[]).iter().all(|id| near["id"] != **id));
}

#[test]
fn a_ralph_loop_is_shown_attached_and_ended_as_one_session() {
    let world = World::scripted(&Home::new(), [Reply::on("RALPH").say("Working.").hold("round").repeat()]);
    world.configure("[ralph]\npause = 600\n");
    world.home.write("project/RALPH.md", "- [ ] one\n- [ ] two\n");
    let server = Server::start(&world.home);
    let (here, pane) = (server.pane("%0"), server.new_window("loop"));
    pane.enter("cd project; claude-sessions ralph start; echo ended-$?");
    wait_for("the first round", || world.claude.requests().len(), |count| *count == 1);
    let rows = || {
        let fields =
            |session: &serde_json::Value| ["name", "kind", "where"].map(|it| text(&session[it]).to_owned());
        world.list(&[]).iter().map(fields).collect::<Vec<_>>()
    };
    assert_eq!(rows(), [["ralph-project", "ralph", "main:1"]]);
    assert_has(&world.fail(&["send", "ralph-project", "hello"]).1, "not an interactive session");
    assert_has(&world.run(&["capture", pane.id()]), "ralph start");
    world.run(&["kill", "-f", "--idle"]);

    // Between rounds there is no Claude at all.
    world.claude.release("round");
    wait_for_eq("the pause", || text(&world.list(&[])[0]["state"]).to_owned(), "loop");
    assert_eq!(rows(), [["ralph-project", "ralph", "main:1"]]);
    stdout_of(&mut world.command_in(&here, &["attach"]));
    assert_eq!(server.expand("main:", "#W"), "loop");
    assert_has(&world.run(&["kill", "-f", "--all"]), "Ended ralph-project");
    pane.wait_for_text("\nended-");
    assert!(world.list(&[]).is_empty());
    assert_eq!(world.claude.requests().len(), 1);
}

#[test]
fn attach_and_next_take_the_same_of_two_failed_sessions() {
    let world = World::fake();
    let server = Server::start(&world.home);
    let (here, client) = (server.pane("%0"), server.attach());
    for name in ["first", "second"] {
        let session = started(&mut world.command_in(&here, &["new", "-d", "--json", "--name", name]));
        let pane = pane_of(&server, &session);
        // The stand-in's own SessionStart hook would clear the error.
        wait_for_eq("the program", || pane.expand("#{pane_current_command}"), "sleep");
        let mut hook = pane.command("sh");
        hook.env("CLAUDE_PID", session["pid"].to_string());
        let event = r#"{"hook_event_name":"StopFailure","error":"server_error"}"#;
        stdout_of(hook.args(["-c", r#"echo "$0" | claude-status hook"#, event]));
        pane.wait_for_badge("error");
    }
    assert_eq!(world.column("name", &[]), ["first", "second"]);
    let current = || server.expand("main:", "#W");
    stdout_of(&mut world.command_in(&here, &["attach"]));
    assert_eq!(current(), "first");
    // An error that has been seen goes last, for both.
    wait_for_eq("the order", || world.column("name", &[]), ["second", "first"]);
    here.select();
    client.keys(&["C-b", "g"]);
    wait_for_eq("the window", current, "second");
}

#[test]
fn the_sessions_of_several_accounts_are_listed_together() {
    let world = World::fake();
    world.configure("[accounts]\nwork = '~/work'\nhome = '~/.claude'\n");
    world.start(&["--name", "a"]);
    let _outside_tmux = world.terminal(&world.claude.project(), "CLAUDE_CONFIG_DIR=~/work claude --name=b");
    wait_for_eq("the accounts", || world.column("account", &["--sort", "name"]), ["home", "work"]);
    assert_has(&world.run(&["ls"]), "terminal   work     project  b: hello");

    world.configure("[accounts]\nwork = 'relative'\n");
    assert_has(&failure(&mut world.command(&["ls"])).1, "must start with / or ~/");
}

#[test]
fn windows_are_sorted_by_their_numbers() {
    let world = World::fake();
    let server = Server::with_config(&world.home, "set -g base-index 8");
    for _ in 0..2 {
        stdout_of(&mut world.command_in(&server.pane("%0"), &["new", "-d"]));
    }
    assert_eq!(world.column("where", &["--sort", "where"]), ["main:9", "main:10"]);
}
