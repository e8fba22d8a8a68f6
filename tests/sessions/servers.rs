//! Which server and pane a command means, and the user's own tmux options.

use support::{Server, on_every_tmux, stdout_of, wait_for_eq};

use crate::world::{World, assert_has, failure, started, text};

#[test]
fn inside_a_server_a_pane_or_window_is_never_that_of_another() {
    let world = World::fake();
    let far = world.start(&[]);
    let own = Server::start(&world.home);
    own.run(&[
        "new-session",
        "-d",
        "-s",
        "project",
        ";",
        "move-window",
        "-s",
        "project:0",
        "-t",
        "project:1",
    ]);
    assert_eq!([text(&far["pane"]), text(&far["where"])], ["%0", "project:1"]);
    for target in ["%0", "project:1"] {
        for command in [&["kill", "-f"][..], &["attach"], &["capture"], &["interrupt"], &["archive", "-f"]] {
            let (code, complaint) = failure(world.command_in(&own.pane("%0"), command).arg(target));
            assert_has(&complaint, "session is called");
            assert_eq!(code, 1, "{command:?}");
        }
    }
    assert_eq!(world.column("id", &[]), [text(&far["id"])]);
}

#[test]
fn outside_tmux_every_command_finds_the_same_pane() {
    let world = World::fake();
    let own = Server::start(&world.home);
    let session = started(&mut world.command_in(&own.pane("%0"), &["new", "-d", "--json"]));
    stdout_of(world.home.command("git").args(["init", "-q", "project"]));
    let pane = text(&session["pane"]);
    world.run(&["capture", pane]);
    world.run(&["monitor", "git", pane]);
    world.run(&["layout", "editor", "-t", pane]);
    assert_eq!(own.expand(pane, "#{window_panes}"), "2");
    assert_has(&world.fail(&["layout", "editor", "-t", "%9"]).1, "no tmux server has a pane %9");
}

#[test]
fn every_command_obeys_isolated() {
    let world = World::fake();
    world.configure("[pool]\nsize = 1\n");
    let own = Server::start(&world.home);
    let here = own.pane("%0");
    let run = |args: &[&str]| stdout_of(&mut world.command_in(&here, args));
    run(&["new", "-d", "--name", "outer"]);
    run(&["new", "-d", "--name", "inner", "--isolated"]);
    run(&["--isolated", "pool", "fill"]);
    assert!(own.try_run(&["has", "-t", "=_claude-spares"]).is_err());
    let inner = world.isolated();
    inner.run(&["has", "-t", "=_claude-spares"]);

    let listed = run(&["--isolated", "ls", "--all"]);
    assert!(listed.contains("inner") && !listed.contains("outer"), "{listed}");
    here.enter("cd project; claude-sessions --isolated pick");
    here.wait_for_text("idle");
    here.keys(&["C-o"]);
    wait_for_eq("the isolated sessions", || run(&["--isolated", "ls"]).lines().count(), 3);
    run(&["--isolated", "kill", "-f", "--all"]);
    assert_eq!(world.column("name", &[]), ["outer"]);
}

#[test]
fn our_panes_and_sessions_work_under_the_users_options() {
    on_every_tmux(|home| {
        let world = World::fake_in(home);
        world.configure("[pool]\nsize = 1\n");
        let server = Server::start(home);
        let (here, client) = (server.pane("%0"), server.attach());
        let options = [
            ("remain-on-exit", "on"),
            ("destroy-unattached", "on"),
            ("default-command", "exit 1"),
            ("base-index", "5"),
            ("renumber-windows", "on"),
            ("synchronize-panes", "on"),
        ];
        options.iter().for_each(|(name, value)| drop(server.run(&["set", "-g", name, value])));
        let run = |args: &[&str]| stdout_of(&mut world.command_in(&here, args));
        let panes = || server.run(&["list-panes", "-st", "main", "-F", "#{pane_id}"]);

        run(&["new", "-d", "--layout", "git-mon"]);
        wait_for_eq("the pool", || run(&["pool"]), "ready     ~/project");
        run(&["new", "-d", "--layout", "git-mon"]);
        assert_eq!(panes().lines().count(), 5);
        run(&["kill", "-f", "--all"]);
        wait_for_eq("the panes", panes, "%0");

        here.enter("claude-sessions popup ls");
        client.wait_for_text("Press Enter to close");
        client.keys(&["Enter"]);
        client.wait_until_gone("Press Enter to close");
        wait_for_eq("the panes", panes, "%0");
    });
}

/// Moves the wall clock of the program that loads it by `$STEP` seconds.
#[cfg(target_os = "linux")]
const STEPPED_CLOCK: &str = r#"
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
int clock_gettime(clockid_t clock, struct timespec *time) {
    int result = syscall(SYS_clock_gettime, clock, time);
    if (clock == CLOCK_REALTIME) time->tv_sec += atoi(getenv("STEP"));
    return result;
}
"#;

#[cfg(target_os = "linux")]
#[test]
fn kill_ends_claude_after_the_wall_clock_has_stepped() {
    let world = World::fake();
    world.home.write("clock.c", STEPPED_CLOCK);
    stdout_of(world.home.command("cc").args(["-shared", "-fPIC", "-o", "clock.so", "clock.c"]));
    for step in ["3", "-3", "3600", "-3600"] {
        let session = world.start(&["--name", "steady"]);
        let mut kill = world.command(&["kill", "-f", "steady"]);
        assert_has(
            &stdout_of(kill.env("LD_PRELOAD", world.home.path("clock.so")).env("STEP", step)),
            "Ended steady",
        );
        assert!(claude_status::system::process::info(session["pid"].as_u64().unwrap() as u32).is_none());
    }
}
