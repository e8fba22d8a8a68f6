//! `archive`, and commands that cover one project.

use std::fs::File;
use std::time::{Duration, SystemTime};

use support::stdout_of;

use crate::world::{World, assert_has, text};

#[test]
fn a_project_is_a_repository_with_its_worktrees() {
    let world = World::fake();
    let git = "git init -q -b main project && cd project && mkdir src \
        && git -c user.name=Test -c user.email= commit -q --allow-empty -m Start && git worktree add -q -b fix ../tree";
    stdout_of(world.home.command("sh").args(["-c", git]));
    world.home.folder("project-2");
    for (name, folder) in [("a", "src"), ("b", "../tree"), ("c", "../project-2")] {
        world.start(&["--name", name, folder]);
    }
    assert_eq!(world.column("name", &["--sort", "name", "--project"]), ["a", "b"]);
    assert_eq!(world.column("name", &["--project", "../project-2"]), ["c"]);
    let table = world.run(&["ls", "--sort", "name"]);
    let ends: Vec<String> = table
        .lines()
        .map(|line| line.split_whitespace().skip(4).take(2).collect::<Vec<_>>().join(" "))
        .collect();
    assert_eq!(ends[..3], ["PROJECT BRANCH", "project main", "project fix"]);

    assert_has(&world.fail(&["kill", "-f", "--project", "missing"]).1, "cannot use the folder");
    world.run(&["kill", "-f", "--idle", "--project", "../tree"]);
    assert_eq!(world.column("name", &[]), ["c"]);
    assert_eq!(world.column("name", &["--all", "--sort", "name", "-p"]), ["a", "b"]);
}

#[test]
fn conversations_are_archived_by_name_or_in_bulk_and_a_live_one_only_when_named() {
    let world = World::fake();
    world.home.folder("other");
    let [old, ..] = [("old", "."), ("recent", "."), ("far", "../other"), ("live", ".")]
        .map(|(name, folder)| world.start(&["--name", name, folder]));
    world.run(&["kill", "-f", "old", "recent", "far"]);
    let last_month = SystemTime::now() - Duration::from_secs(31 * 24 * 60 * 60);
    File::open(text(&old["transcript"])).unwrap().set_modified(last_month).unwrap();
    let archived = || world.column("name", &["--archived", "--sort", "name"]).join(" ");

    assert_eq!(world.run(&["archive", "--all", "--dry-run"]).lines().count(), 3);
    assert_has(&world.fail(&["archive", "recent", "nobody"]).1, "no session is called \"nobody\"");
    assert_eq!(archived(), "");
    world.run(&["archive", "--older-than", "30"]);
    assert_eq!(archived(), "old");
    world.run(&["archive", "--project"]);
    assert_eq!(archived(), "old recent");
    assert_eq!(world.column("name", &["--all"]), ["live", "far"]);

    assert_has(&world.fail(&["archive", "live"]).1, "-f does not ask");
    assert_eq!(world.column("name", &[]), ["live"]);
    world.run(&["archive", "-f", "live", "far"]);
    assert!(world.list(&["--all"]).is_empty());
    world.run(&["unarchive", "far"]);
    assert_eq!(archived(), "live old recent");
    world.run(&["unarchive", "--all"]);
    assert_eq!(archived(), "");
}

#[test]
fn attach_resumes_a_closed_conversation_by_its_name() {
    let world = World::fake();
    let folder = world.project("elsewhere");
    let session = world.start(&["--name", "walrus", folder.to_str().unwrap()]);
    world.run(&["kill", "-f", "walrus"]);
    let terminal = world.terminal(world.home.root(), "claude-sessions attach walrus");
    terminal.wait_for_status("C-x l list");
    let resumed = world.wait_for_sessions(1).remove(0);
    assert_eq!((&resumed["id"], &resumed["cwd"]), (&session["id"], &session["cwd"]));
}

#[test]
fn the_name_of_a_closed_conversation_never_means_a_session_whose_id_starts_so() {
    let world = World::fake();
    world.start(&["--name", "other", "--", "--session-id=db000000-0000-4000-8000-000000000000"]);
    world.start(&["--name", "db"]);
    world.run(&["kill", "-f", "db"]);

    assert_has(&world.fail(&["kill", "-f", "db"]).1, "no live session is called \"db\"");
    world.run(&["archive", "-f", "db"]);
    assert_eq!(world.column("name", &["--archived"]), ["db"]);
    assert_has(&world.run(&["kill", "-f", "db0"]), "Ended other");
}
