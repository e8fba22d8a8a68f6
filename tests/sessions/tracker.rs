//! The process that keeps the restore list, under the conditions of a Mac, and when it fails.

use std::fs;

use support::{Pane, Server, stdout_of, wait_for, wait_for_eq};

use crate::world::{World, assert_has, started, text};

/// Only the tracker can note a session that is started by hand.
#[track_caller]
fn assert_tracked(world: &World, pane: &Pane, name: &str) {
    pane.enter(&format!("claude --name={name}"));
    wait_for("the session to be noted", || world.noted(), |list| list.contains(&format!("\"{name}\"")));
}

fn tracker_files(world: &World) -> usize {
    fs::read_dir(world.home.path(".local/state/claude-status/trackers")).map_or(0, Iterator::count)
}

#[test]
fn it_outlives_a_cleaning_of_tmp_and_ends_with_its_server() {
    let world = World::fake();
    let server = Server::start(&world.home);
    let before = started(&mut world.command_in(&server.pane("%0"), &["new", "-d", "--json"]));
    // As macOS does after three days: the files go, then the folders that are empty, and the socket stays.
    let clean = "find tmp -type f -delete; find tmp -mindepth 1 -type d -empty -delete";
    stdout_of(world.home.command("sh").args(["-c", clean]));

    assert_tracked(&world, &server.new_window("later"), "after");
    world.reboot(&server);
    assert_has(&world.run(&["restore", "--dry-run"]), &text(&before["id"])[..8]);
    wait_for_eq("the trackers", || tracker_files(&world), 0);
}

#[test]
fn it_works_through_a_linked_temporary_folder_with_few_descriptors() {
    let world = World::fake();
    std::os::unix::fs::symlink(world.home.folder("private/tmp"), world.home.path("linked")).unwrap();
    ["TMPDIR", "TMUX_TMPDIR"].iter().for_each(|name| world.home.set_env(name, world.home.path("linked")));
    // The way of watching that macOS uses.
    world.home.set_env("CLAUDE_SESSIONS_WATCH", "roots");
    let start = "ulimit -n 256; cd project; claude-sessions new -d --json";
    let session = started(world.home.command("sh").args(["-c", start]));
    let server = Server::adopt(&world.home, text(&session["socket"]).as_ref());
    // More changes than it has descriptors, so that it cannot afford to keep anything for each.
    for number in 0..300 {
        world.home.write(format!(".claude/sessions/{}.json", 5_000_000 + number), "{}");
    }
    assert_tracked(&world, &server.new_pane(&["new-window", "-d", "-t", "project:"]), "by-hand");
    world.reboot(&server);
    let restored = stdout_of(world.home.command("sh").args(["-c", "ulimit -n 256; claude-sessions restore"]));
    assert_eq!(restored.lines().count(), 2);
}

#[test]
fn a_failure_leaves_a_trace_until_it_is_over() {
    let world = World::fake();
    let server = Server::start(&world.home);
    let blocker = world.home.write(".local/state/claude-status/providers", "");
    stdout_of(&mut world.command_in(&server.pane("%0"), &["restore", "--track"]));
    server.pane("%0").enter("claude --name=first");
    let warnings = || world.fail(&["restore", "--dry-run"]).1;
    wait_for("the trace", warnings, |text| text.contains("noting them failed: cannot write"));

    fs::remove_file(blocker).unwrap();
    assert_tracked(&world, &server.new_window("second"), "second");
    wait_for("the trace to go", warnings, |text| !text.contains("failed"));
}

#[test]
fn it_removes_the_lock_without_which_the_first_releases_tracker_ends() {
    let world = World::fake();
    let server = Server::start(&world.home);
    let ours = claude_status::tmux::Server::at(server.socket());
    let lock = claude_status::badge::folder(&ours).unwrap().join(format!("tracker.{}", ours.pid().unwrap()));
    fs::write(&lock, "").unwrap();
    stdout_of(&mut world.command_in(&server.pane("%0"), &["restore", "--track"]));
    wait_for_eq("the lock", || lock.exists(), false);
}
