//! The files in `tests/fixtures/stored` were written by version 0.1.0. Only the home folder's path was changed.

use std::fs;

use crate::world::{World, assert_has, text};

/// Returns the text as it was installed.
fn install(world: &World, name: &str) -> String {
    let stored =
        fs::read_to_string(support::repo().join(format!("tests/fixtures/stored/{name}-1.json"))).unwrap();
    let home = world.home.root().to_str().unwrap();
    let user = support::stdout_of(world.home.command("id").arg("-u"));
    let in_home = stored
        .replace("/home/user", home)
        .replace("-home-user", &home.replace('/', "-"))
        .replace("tmux-0", &format!("tmux-{user}"));
    world.home.write(format!(".local/state/claude-status/{name}.json"), &in_home);
    in_home
}

#[test]
fn the_archive_of_the_first_release_opens_whole() {
    let world = World::fake();
    let archive: serde_json::Value = serde_json::from_str(&install(&world, "archive")).unwrap();
    let id = text(&archive["ids"][0]);
    world.start(&["--name", "old", "--", &format!("--session-id={id}")]);
    world.start(&["--name", "new"]);
    world.run(&["kill", "-f", "--all"]);
    assert_eq!(world.column("name", &["--all"]), ["new"]);
    world.run(&["archive", "new"]);
    assert_eq!(world.column("name", &["--archived", "--sort", "name"]), ["new", "old"]);
}

#[test]
fn the_restore_list_and_the_rc_list_of_the_first_release_open_whole() {
    let world = World::fake();
    install(&world, "remote");
    let list: serde_json::Value = serde_json::from_str(&install(&world, "restore")).unwrap();
    let saved = list["sessions"].as_array().unwrap();
    saved.iter().for_each(|session| drop(world.home.folder(text(&session["cwd"]))));
    world.home.write(text(&saved[0]["transcript"]), "");
    assert_eq!(world.run(&["rc", "status"]), "stopped  ~/code/café api\nstopped  ~/code/web");

    assert_eq!(world.run(&["restore"]).lines().count(), 3);
    assert_eq!(world.run(&["rc", "status"]), "running  ~/code/café api\nrunning  ~/code/web");
    let sessions = world.list(&[]);
    let restored: Vec<_> = saved
        .iter()
        .map(|saved| sessions.iter().find(|session| session["id"] == saved["id"]).unwrap())
        .collect();
    assert!(saved.iter().zip(&restored).all(|(saved, session)| saved["cwd"] == session["cwd"]));
    let arguments = world.arguments_of(restored[0]).join(" ");
    assert_has(
        &arguments,
        &format!("--name=api --model=sonnet --effort=low --resume={}", text(&saved[0]["id"])),
    );
    assert_has(&arguments, r#""claude-md"}}}} --tools=Read --tools=Grep --permission-mode=plan"#);
    assert_eq!(world.environment_of(restored[0])["CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"], "60");
    assert_eq!(world.isolated().expand(text(&restored[1]["pane"]), "#{window_panes}"), "2");
}
