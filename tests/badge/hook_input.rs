//! Whatever arrives, `hook` exits 0, prints nothing and changes no other window.

use std::io::Write;
use std::process::Stdio;

use nix::sys::signal::Signal;
use serde_json::json;
use support::{Home, Server, claude_status, on_every_tmux, repo, wait_for};

use crate::fake::{Fake, assert_silent, feed, payload, run, signal};

#[test]
fn bad_input_changes_nothing_and_shows_in_explain() {
    let server = Server::start(&Home::new());
    let claude = Fake::in_a_turn(&server.pane("%0"));
    let failure = payload("StopFailure", json!({}));
    let unknown = payload("NoSuchEvent", json!({"x": [1]}));
    let mut random = fastrand::Rng::with_seed(5);
    let noise: Vec<u8> = (0..4_000).map(|_| random.u8(..)).collect();
    let (deep, huge) = (vec![b'['; 100_000], vec![b'x'; 100 << 20]);
    for input in [
        &b""[..],
        b"null",
        b"{}",
        b"\xff\xfe",
        unknown.as_bytes(),
        &noise,
        &deep,
        &huge,
        &failure.as_bytes()[..50],
    ] {
        assert_silent(&feed(claude.command("hook").arg("--unknown-flag"), input));
        assert_eq!(claude.pane.badge(), "running");
    }
    assert!(run(&claude.pane, "explain").contains("payload is not a JSON object: EOF"));
}

#[test]
fn odd_fields_cost_only_themselves() {
    let server = Server::start(&Home::new());
    let claude = Fake::new(&server.pane("%0"));
    let prompt =
        b"{\"prompt\":\"\xff \\ud83d\",\"cwd\":7,\"new\":{},\"hook_event_name\":\"UserPromptSubmit\"}\r\n";
    assert_silent(&feed(&mut claude.command("hook"), prompt));
    assert_eq!(claude.pane.badge(), "running");
    claude.hook(
        "Stop",
        json!({"a": "}".repeat(1 << 20), "background_tasks": [{"type": "new"}], "session_crons": 1}),
    );
    assert_eq!(claude.pane.badge(), "shells");
}

#[test]
fn it_does_not_wait_for_an_input_that_never_closes() {
    let server = Server::start(&Home::new());
    let claude = Fake::new(&server.pane("%0"));
    for input in [payload("StopFailure", json!({})), "{\"hook_".into(), String::new()] {
        let mut hook = claude.command("hook").stdin(Stdio::piped()).spawn().unwrap();
        let mut stdin = hook.stdin.take().unwrap();
        stdin.write_all(input.as_bytes()).unwrap();
        assert!(hook.wait().unwrap().success());
        assert_eq!(claude.pane.badge(), "error");
    }
}

#[test]
fn a_closed_pane_changes_no_other() {
    on_every_tmux(|home| {
        let server = Server::start(home);
        let (known, new) = (Fake::new(&server.new_window("a")), Fake::new(&server.new_window("b")));
        known.hook("SessionStart", json!({}));
        server.run(&["kill-window", "-t", "a", ";", "kill-window", "-t", "b"]);
        known.hook("StopFailure", json!({}));
        new.hook("StopFailure", json!({}));
        assert_eq!(server.expand("%0", "#{@claude_status}#{@claude_pane_status}"), "");
    });
}

#[test]
fn a_stopped_server_catches_up_and_a_dead_one_is_no_error() {
    let server = Server::start(&Home::new());
    let (claude, newcomer) = (Fake::new(&server.pane("%0")), Fake::new(&server.new_window("new")));
    claude.hook("UserPromptSubmit", json!({}));
    signal(server.pid() as u32, Signal::SIGSTOP);
    newcomer.hook("UserPromptSubmit", json!({}));
    claude.hook("StopFailure", json!({}));
    signal(server.pid() as u32, Signal::SIGCONT);
    claude.pane.wait_for_badge("error");
    server.kill();
    claude.hook("UserPromptSubmit", json!({}));
}

#[test]
fn outside_tmux_everything_is_silent() {
    let home = Home::new();
    for verb in ["hook", "prompt", "stop", "state", "cron-add"] {
        assert_silent(&feed(home.command(claude_status()).arg(verb), payload("Stop", json!({})).as_bytes()));
    }
    assert_eq!(home.command(claude_status()).arg("nonsense").output().unwrap().status.code(), Some(1));
}

#[test]
fn the_launcher_finds_the_binary_or_is_silent() {
    let server = Server::start(&Home::new());
    let claude = Fake::new(&server.pane("%0"));
    let launch = |event: &str, variable: &str, value: &std::path::Path| {
        let mut command = claude.pane.command(repo().join("plugin/hook.sh"));
        command.env("CLAUDE_PID", claude.pid().to_string()).env("PATH", "/nowhere").env(variable, value);
        assert_silent(&feed(&mut command, payload(event, json!({})).as_bytes()));
        claude.pane.badge()
    };
    assert_eq!(launch("Stop", "CLAUDE_STATUS_BIN", "/".as_ref()), "");
    assert_eq!(launch("Stop", "CLAUDE_STATUS_BIN", &claude_status()), "done");
    assert_eq!(launch("StopFailure", "PATH", claude_status().parent().unwrap()), "error");
}

#[test]
fn a_verb_means_hook_only_when_it_is_one() {
    let server = Server::start(&Home::new());
    let claude = Fake::new(&server.pane("%0"));
    let stop = payload("Stop", json!({"background_tasks": [{"type": "shell"}]}));
    assert_silent(&feed(&mut claude.command("stop"), stop.as_bytes()));
    assert_eq!(run(&claude.pane, "state"), "shells");
    let script = feed(claude.pane.command("sh").args(["-c", "claude-status ask; cat"]), b"untouched");
    assert_eq!((script.stdout, claude.pane.badge()), (b"untouched".into(), "question".into()));
}

#[test]
fn an_event_that_changes_nothing_sets_nothing() {
    let server = Server::start(&Home::new());
    server.run(&["set-hook", "-g", "after-set-option", "set -ga @sets x"]);
    let claude = Fake::in_a_turn(&server.pane("%0"));
    let sets = wait_for("the first sets", || server.expand("%0", "#{@sets}"), |sets| !sets.is_empty());
    claude.hook("PostToolBatch", json!({}));
    claude.hook("UserPromptSubmit", json!({}));
    assert_eq!(server.expand("%0", "#{@sets}"), sets);
}

#[test]
fn a_users_slow_tmux_hook_does_not_cut_a_change_short() {
    let server = Server::with_config(&Home::new(), "set-hook -g after-set-option 'run true'");
    let claude = Fake::in_a_turn(&server.pane("%0"));
    claude.pane.wait_for_badge("running");
}

#[test]
fn a_hook_that_runs_out_of_time_shows_in_explain() {
    let claude = Fake::new(&Server::start(&Home::new()).pane("%0"));
    let mut hook = claude.command("hook").stdin(Stdio::piped()).spawn().unwrap();
    let _open = hook.stdin.take();
    assert!(hook.wait().unwrap().success());
    assert!(run(&claude.pane, "explain").contains("a hook in pane %0: ran out of time"));
}

#[test]
fn a_verb_works_where_a_script_has_built_the_tmux_variable() {
    let server = Server::start(&Home::new());
    let mut verb = server.pane("%0").command(claude_status());
    assert_silent(&feed(verb.env("TMUX", format!("{},0,0", server.socket().display())).arg("ask"), b""));
    server.pane("%0").wait_for_badge("question");
}
