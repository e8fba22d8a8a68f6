//! `list`, `wait`, `run` and the manuals.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};

use nix::sys::signal::Signal;
use serde_json::{Value, json};
use support::{Home, Pane, Server, claude_status, on_every_tmux, stays, stdout_of, wait_for_some};

use crate::fake::{A_WHILE, Fake, run, signal};

#[test]
fn list_gives_the_same_rows_from_anywhere() {
    on_every_tmux(|home| {
        let uid = nix::unistd::getuid();
        let socket = std::path::Path::new(&home.env("TMUX_TMPDIR").unwrap()).join(format!("tmux-{uid}"));
        let server = Server::on_socket(home, &home.folder(socket).join("named"), "");
        let (asking, failed) = (Fake::new(&server.new_window("日本 é")), Fake::new(&server.new_window("b")));
        server.run(&["new-session", "-d", "-s", "twin", "-t", "main"]);
        asking.hook("PermissionRequest", json!({"tool_name": "Bash"}));
        failed.hook(
            "Stop",
            json!({"background_tasks": [{"type": "shell"}], "session_crons": [{"next_fire_at": 4e12}]}),
        );
        failed.hook("StopFailure", json!({"error": "rate_limit"}));

        let inside = run(&asking.pane, "list --json");
        for choice in [["-L", "named"], ["-S", server.socket().to_str().unwrap()]] {
            let mut outside = home.command(claude_status());
            outside.env("LC_ALL", "C").env_remove("XDG_RUNTIME_DIR").args(["list", "--json"]).args(choice);
            assert_eq!(stdout_of(&mut outside), inside);
        }
        let mut rows: Vec<Value> = serde_json::from_str(&inside).unwrap();
        rows.iter_mut().for_each(|row| {
            assert!(row.as_object_mut().unwrap().remove("since").unwrap().as_u64() > Some(1 << 30))
        });
        let expected = [
            json!({"pane": "%1", "target": "%1", "agent": "claude", "host": null, "unseen": false, "text": null, "state": "question", "session_id": "the-session", "cwd": "/project", "tmux_session": "main",
                   "window_index": 1, "window_name": "日本 é", "tool": "Bash", "error": null, "tasks": 0, "next_wakeup": null}),
            json!({"pane": "%2", "target": "%2", "agent": "claude", "host": null, "unseen": false, "text": null, "state": "error", "session_id": "the-session", "cwd": "/project", "tmux_session": "main",
                   "window_index": 2, "window_name": "b", "tool": null, "error": "rate_limit", "tasks": 1, "next_wakeup": 4_000_000_000u64}),
        ];
        assert_eq!(rows, expected);
        assert!(run(&asking.pane, "list").contains("main:1 日本 é  /project  Bash"));
    });
}

/// Returns once it is waiting.
fn start_waiting(pane: &Pane, arguments: &str) -> Child {
    let mut command = pane.command(claude_status());
    let mut child = command
        .arg("wait")
        .args(arguments.split(' '))
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    stays(A_WHILE, "waiting", || child.try_wait().unwrap(), None);
    child
}

#[track_caller]
fn outcome(mut child: Child) -> (Option<i32>, String) {
    wait_for_some("its end", || child.try_wait().unwrap());
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn wait_tells_how_it_ended() {
    let server = Server::start(&Home::new());
    let (here, there) = (server.pane("%0"), server.new_window("there"));
    let early = start_waiting(&here, "-t there");
    let mut claude = Fake::in_a_turn(&there);
    assert_eq!(run(&here, "wait -t %1 --for running,loop"), "running");
    let (for_done, timed) =
        (start_waiting(&there, "--for done"), start_waiting(&there, "--for plan --timeout 2"));
    assert_eq!(outcome(timed), (Some(124), String::new()));
    claude.status("asking");
    assert_eq!(outcome(early), (Some(0), "question\n".into()));
    signal(claude.watcher(), Signal::SIGKILL);
    claude.kill();
    assert_eq!(outcome(for_done), (Some(3), String::new()));

    let for_job = start_waiting(&here, "--for done");
    run(&here, "run sleep 0.1");
    assert_eq!(outcome(for_job), (Some(0), "done\n".into()));

    let for_pane = start_waiting(&here, "-t there");
    server.run(&["kill-window", "-t", "there"]);
    assert_eq!(outcome(for_pane), (Some(3), String::new()));
}

#[test]
fn a_target_that_is_no_pane_is_an_error() {
    on_every_tmux(|home| {
        let pane = Server::start(home).pane("%0");
        for target in ["%9", "nowhere", "main:7"] {
            let output = pane.command(claude_status()).args(["state", "-t", target]).output().unwrap();
            assert!(
                output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(target),
                "{output:?}"
            );
        }
    });
}

#[test]
fn run_shows_the_outcome_and_passes_it_on() {
    let pane = Server::start(&Home::new()).pane("%0");
    assert_eq!(run(&pane, "run -- claude-status state"), "running");
    stays(A_WHILE, "done", || pane.badge(), "done");
    let job = |line: &[&str]| {
        pane.command(claude_status()).arg("run").args(line).stderr(Stdio::null()).spawn().unwrap()
    };
    assert_eq!(job(&["sh", "-c", "exit 7"]).wait().unwrap().code(), Some(7));
    assert_eq!(pane.badge(), "error");
    assert_eq!(job(&["no-such-program"]).wait().unwrap().code(), Some(127));

    let trapping = "trap 'exit 9' TERM; claude-status ask; while :; do sleep 0.1; done";
    for (sent, code, died_of) in [(Signal::SIGTERM, Some(9), None), (Signal::SIGHUP, None, Some(1))] {
        let mut child = job(&["sh", "-c", trapping]);
        pane.wait_for_badge("question");
        signal(child.id(), sent);
        let status = child.wait().unwrap();
        assert_eq!((status.code(), status.signal(), pane.badge()), (code, died_of, "error".into()));
    }
}

// On Linux, and only there, sysinfo raises that limit itself.
#[cfg(not(all(target_os = "linux", feature = "portable")))]
#[test]
fn run_leaves_the_commands_limits_as_they_were() {
    let pane = Server::start(&Home::new()).pane("%0");
    let script = "ulimit -Sn 99; claude-status run sh -c 'ulimit -Sn'";
    assert_eq!(stdout_of(pane.command("sh").args(["-c", script])), "99");
}

#[test]
fn run_leaves_a_claudes_badge_alone() {
    let claude = Fake::in_a_turn(&Server::start(&Home::new()).pane("%0"));
    run(&claude.pane, "run true");
    assert_eq!(claude.pane.badge(), "running");
}

#[test]
fn completions_and_the_man_page_know_the_commands() {
    let home = Home::new();
    let print = |arguments: &[&str]| stdout_of(home.command(claude_status()).args(arguments));
    assert!(["zsh", "fish"].iter().all(|shell| print(&["completions", shell]).contains("unread")));
    assert!(print(&["man"]).contains("\\-\\-timeout"));
    let ask = "eval \"$(claude-status completions bash)\"; COMP_WORDS=(claude-status unr); COMP_CWORD=1\n\
               \"$(complete -p claude-status | sed 's/.*-F //; s/ .*//')\" claude-status unr claude-status; echo \"$COMPREPLY\"";
    assert_eq!(stdout_of(home.command("bash").args(["-c", ask])), "unread");
}
