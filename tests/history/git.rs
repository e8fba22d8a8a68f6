use std::fs;
use std::os::unix::fs::MetadataExt;

use serde_json::json;
use support::{Home, stdout_of};

use crate::fixture::*;

fn shell(home: &Home, script: &str) {
    home.write(
        ".gitconfig",
        "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n",
    );
    stdout_of(home.command("sh").args(["-ec", script]).current_dir(home.folder("repo")));
}

#[test]
fn it_shows_the_state_of_a_repository_and_leaves_its_index_alone() {
    let home = empty_home();
    shell(
        &home,
        "git init -q; seq 9 > a; seq 50 > 'old name'; echo > same; git add .; git commit -qm First
         git checkout -qb other; git commit -q --allow-empty -m Theirs; git checkout -q main
         git branch -qu other; git commit -q --allow-empty -m Ours; echo x >> a; git stash -q
         seq 3 12 > a; git mv 'old name' 'new é'; echo > loose; touch -t 200001010000 same",
    );
    let index =
        || fs::metadata(home.path("repo/.git/index")).map(|file| (file.ino(), file.ctime_nsec())).unwrap();
    let before = index();
    let expected = [
        "main → other ↑1 ↓1",
        "1 staged · 1 unstaged · 1 untracked · +3 -2 · 1 stash",
        "old name → new é",
        "+++--",
        "Ours",
    ];
    assert_shows(&run(&home, "monitor git repo"), &expected);
    let file = run_json(&home, "monitor git repo")["files"][0].take();
    assert_eq!(
        ["path", "status", "added", "removed"].map(|key| file[key].clone()),
        [json!("a"), json!(" M"), json!(3), json!(2)]
    );
    assert_eq!(index(), before);
}

#[test]
fn it_follows_a_repository_from_before_its_birth() {
    let home = empty_home();
    home.folder("repo");
    let (_server, pane) = on_screen(&home, "monitor git repo", 80, 24);
    pane.wait_for_text("No repository yet");
    for (script, expected) in [
        ("git init -q", "no commits yet"),
        ("mkdir -p src/deep; echo a > src/deep/file; git add .", "1 staged · +1 -0"),
        ("git commit -qm Begin", "clean"),
        ("echo b >> src/deep/file", "1 unstaged"),
        ("git checkout -q --detach", "detached at"),
    ] {
        shell(&home, script);
        pane.wait_for_text(expected);
    }
}
