//! Which programs a session is started with, and with which arguments.

use std::fs;

use support::{claude_sessions, claude_status, stdout_of, wait_for};

use crate::world::{World, assert_has, started, text};

#[test]
fn claude_is_found_where_its_installer_puts_it() {
    let world = World::fake();
    fs::rename(world.home.path("bin/claude"), world.home.folder(".local/bin").join("claude")).unwrap();
    // A file that cannot run does not hide it.
    world.home.write("bin/claude", "");
    world.start(&["--name", "found"]);
    world.run(&["kill", "-f", "found"]);

    let terminal = world.terminal(&world.claude.project(), "claude-sessions pick");
    terminal.wait_for_text("hello");
    terminal.keys(&["Enter"]);
    terminal.wait_for_status("C-x l list");
    world.wait_for_sessions(1);
}

#[test]
fn claude_sessions_works_under_any_name_and_never_becomes_the_hook() {
    let world = World::fake();
    let (copy, link) = (world.home.folder("copy").join("cs"), world.home.path("bin/linked"));
    stdout_of(world.home.command("cp").arg(claude_sessions()).arg(&copy));
    std::os::unix::fs::symlink(claude_sessions(), &link).unwrap();
    for program in [copy, link] {
        let session = started(world.home.command(&program).args(["new", "-d", "--json", "project"]));
        let hook = fs::canonicalize(&world.environment_of(&session)["CLAUDE_STATUS_BIN"]).unwrap();
        assert_eq!(hook, claude_status().canonicalize().unwrap());
    }
}

#[test]
fn the_isolated_servers_keys_work_when_claude_status_is_in_another_folder() {
    let world = World::fake();
    let apart = world.home.folder("apart").join("claude-status");
    stdout_of(world.home.command("cp").arg(claude_status()).arg(&apart));
    world.home.set_env("CLAUDE_STATUS_BIN", apart);
    let terminal = world.terminal(&world.claude.project(), "claude-sessions");
    terminal.wait_for_status("C-x l list");
    world.wait_for_sessions(1);
    terminal.keys(&["C-x", "n"]);
    world.wait_for_sessions(2);
}

#[test]
fn the_config_file_gives_a_launch_command_and_default_arguments() {
    let world = World::fake();
    // It does not `exec`, and it brings a key of its own.
    world.home.script("wrapper", "#!/bin/sh\nshift\nANTHROPIC_AUTH_TOKEN=own \"$@\"\nexit 0\n");
    world.configure(
        "[new]\ncommand = \"wrapper 'a word' claude\"\nargs = ['--model', 'a', '--add-dir', 'x y']\n",
    );
    let session = world.start(&["--model", "b", "--", "a prompt"]);
    let arguments = world.arguments_of(&session);
    assert_eq!(arguments[..5], ["--model", "a", "--add-dir", "x y", "--model=b"]);
    assert_eq!(arguments.last().unwrap(), "a prompt");

    world.reboot(&world.isolated());
    world.run(&["restore"]);
    let restored = &world.list(&[])[0];
    assert_eq!(world.environment_of(restored)["ANTHROPIC_AUTH_TOKEN"], "own");
    assert_eq!(world.arguments_of(restored).iter().filter(|word| word.contains("x y")).count(), 1);
    // To the host, this is a Claude that was quit.
    world.signal(restored, "TERM");
    wait_for("the quit to be noted", || world.noted(), |list| !list.contains(text(&session["id"])));

    for (config, cause) in [
        ("command = 'missing'", "cannot find \"missing\", the `command` under [new]"),
        ("command = \"a 'b\"", "line 2: a quote is not closed"),
        ("args = 3", "line 2: expected a command line"),
    ] {
        world.configure(&format!("[new]\n{config}\n"));
        assert_has(&world.fail(&["new", "-d"]).1, cause);
    }
}

#[test]
fn new_loads_the_skills() {
    let world = World::new();
    world.start(&["--", "hello"]);
    assert_has(&world.request_with("hello").body.to_string(), "tmux-sessions:panes");
}

#[test]
fn a_project_whose_tmux_session_closes_during_a_start_gets_another() {
    let world = World::fake();
    world.start(&[world.home.folder("keeps-the-server").to_str().unwrap()]);
    let (first, server) = (world.start(&[]), world.isolated());
    let close = "set-hook -gu after-list-sessions ; kill-session -t =project";
    server.run(&["set-hook", "-g", "after-list-sessions", close]);
    assert_eq!(world.start(&[])["where"], first["where"]);
}
