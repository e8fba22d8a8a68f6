//! What counts as one project, also after a move, and several accounts together.

use std::fs;
use std::path::Path;

use claude_status::agent::claude::history::{project_dir_in, project_name};
use serde_json::{Value, json};
use support::{Claude, Home, Reply, Server, stdout_of, wait_for};

use crate::fixture::*;

fn git(home: &Home, folder: &str, arguments: &str) -> String {
    let mut git = home.command("git");
    git.current_dir(home.folder(folder)).args(["-c", "user.name=A", "-c", "user.email=a@example.com"]);
    stdout_of(git.args(arguments.split(' ')))
}

fn repository(home: &Home, folder: &str) {
    git(home, folder, "init -q");
    git(home, folder, &format!("commit -q --allow-empty -m {folder}"));
}

fn on_branch(home: &Home, folder: &str, number: u64, title: &str, branch: &str) {
    let path = conversation(home, folder, number, title);
    let written = path.metadata().unwrap().modified().unwrap();
    append(&path, &[json!({ "type": "system", "cwd": home.path(folder), "gitBranch": branch })]);
    fs::File::open(path).unwrap().set_modified(written).unwrap();
}

/// The number and the folder of each conversation of the project in `~/FOLDER`.
fn in_project(home: &Home, folder: &str) -> Vec<String> {
    let describe = |row: &Value| {
        let cwd = Path::new(row["cwd"].as_str().unwrap());
        format!("{} {}", number_of(row), cwd.strip_prefix(home.root()).unwrap().display())
    };
    run_json(home, folder, &["search", "--project", "--json", "Go on"]).iter().map(describe).collect()
}

#[test]
fn a_repository_and_its_worktrees_are_one_project_and_show_their_branches() {
    let home = Home::new();
    repository(&home, "shop");
    repository(&home, "shop-api");
    git(&home, "shop", "worktree add -q -b refunds ../beside");
    git(&home, "shop", "worktree add -q -b search .claude/worktrees/search");
    on_branch(&home, "shop", 1, "At the root", "trunk");
    on_branch(&home, "beside", 2, "Beside it", "refunds");
    on_branch(&home, "shop/.claude/worktrees/search", 3, "Inside it", "search");
    on_branch(&home, "shop-api", 4, "Next door", "HEAD");

    let terminal = pick(&home, 80, "");
    wait_for_rows(&terminal, &["trunk", "refunds", "search"]);
    terminal.keys(&["Tab"]);
    wait_for_rows(&terminal, &["shop      trunk", "shop      refunds", "shop      search", "shop-api    "]);
    let all = ["1 shop", "2 beside", "3 shop/.claude/worktrees/search"];
    assert_eq!(in_project(&home, "beside"), all);

    git(&home, "shop", "worktree remove ../beside");
    git(&home, "shop", "worktree remove .claude/worktrees/search");
    assert_eq!(in_project(&home, "shop"), ["1 shop", "2 shop", "3 shop"]);
}

#[test]
fn the_worktrees_of_a_bare_repository_are_one_project() {
    let home = Home::new();
    repository(&home, "origin");
    git(&home, ".", "clone -q --bare origin shop.git");
    for (number, name) in [(1, "one"), (2, "two")] {
        git(&home, "shop.git", &format!("worktree add -q -b {name} ../{name}"));
        conversation(&home, name, number, name);
    }
    conversation(&home, "origin", 3, "Another clone");
    assert_eq!(in_project(&home, "two"), ["1 one", "2 two"]);
}

#[test]
fn a_project_that_was_seen_keeps_its_history_through_renames_and_a_new_folder_gets_none() {
    let home = Home::new();
    repository(&home, "old");
    conversation(&home, "old", 1, "At the root");
    conversation(&home, "old/api", 2, "In a folder");
    conversation(&home, "notes", 3, "No repository");
    conversation(&home, "deleted", 4, "Gone for good");
    run_json(&home, ".", &["ls", "--all", "--json"]);

    fs::remove_dir(home.path("deleted")).unwrap();
    home.folder("fresh");
    assert_eq!(in_project(&home, "fresh"), [""; 0]);
    fs::rename(home.path("notes"), home.path("diary")).unwrap();
    assert_eq!(in_project(&home, "diary"), ["3 diary"]);
    fs::rename(home.path("old"), home.path("middle")).unwrap();
    assert_eq!(in_project(&home, "middle"), ["1 middle", "2 middle/api"]);
    fs::rename(home.path("middle"), home.path("shop")).unwrap();
    wait_for_rows(&pick(&home, 80, ""), &["At the root", "In a folder"]);
}

#[test]
fn transcripts_that_were_moved_along_with_their_project_belong_to_it() {
    let home = Home::new();
    let transcript = conversation(&home, "old", 1, "Moved by hand");
    fs::rename(home.path("old"), home.path("shop")).unwrap();
    let folder = transcript.parent().unwrap();
    fs::rename(folder, folder.with_file_name(project_name(&home.path("shop")))).unwrap();
    assert_eq!(in_project(&home, "shop"), ["1 shop"]);
}

#[test]
fn a_repository_that_was_renamed_unseen_is_known_by_its_commit_and_its_conversation_resumes_by_name() {
    let home = Home::new();
    let claude = Claude::scripted(&home, [Reply::on("Go on").say("It is teal.")]);
    repository(&home, "old");
    repository(&home, "other");
    stdout_of(
        home.command("claude").args(["-p", "Go on", "--name", "colours"]).current_dir(home.path("old")),
    );
    fs::rename(home.path("old"), home.path("shop")).unwrap();
    claude.trust(&home.path("shop"));

    assert_eq!(run_json(&home, "other", &["search", "--project", "--json", "teal"]).len(), 0);
    let terminal = pick(&home, 80, "");
    wait_for_rows(&terminal, &["colours: Go on (headless)"]);
    let server = Server::start(&home);
    let mut resume = server.pane("%0").command("claude-sessions");
    let started: Value =
        serde_json::from_str(&stdout_of(resume.args(["new", "-d", "--json", "--resume", "colours"])))
            .unwrap();
    assert_eq!(started["cwd"], json!(home.path("shop")));
    server.pane(started["pane"].as_str().unwrap()).wait_for_text("It is teal.");
}

/// Claude Code for macOS composes the accents of a folder's name before it records the folder.
#[test]
fn a_folder_named_with_combining_accents_finds_the_conversations_filed_under_the_composed_name() {
    let home = Home::new();
    let (composed, decomposed) = ("caf\u{e9}", "cafe\u{301}");
    let transcript = conversation(&home, composed, 1, "Brew");
    fs::rename(home.path(composed), home.path(decomposed)).unwrap();
    assert_eq!(
        project_dir_in(&home.path(".claude/projects"), &home.path(decomposed)),
        transcript.parent().unwrap()
    );
    assert_eq!(run_json(&home, decomposed, &["search", "--project", "--json", "Go on"]).len(), 1);
    let mut monitor = home.command("claude-sessions");
    let shown = stdout_of(monitor.args(["monitor", "session", "--once"]).current_dir(home.path(decomposed)));
    assert!(shown.contains("Answer 1.0"), "{shown}");
}

#[test]
fn accounts_show_together_and_each_conversation_resumes_in_its_own() {
    let home = Home::new();
    conversation(&home, "project", 1, "A personal one");
    home.set_env("CLAUDE_CONFIG_DIR", home.folder("work"));
    let claude = Claude::scripted(&home, [Reply::on("invoice").say("It is paid.")]);
    stdout_of(home.command("claude").args(["-p", "the invoice"]).current_dir(claude.project()));
    home.unset_env("CLAUDE_CONFIG_DIR");
    home.write(".config/claude-status/config.toml", "[accounts]\npersonal = '~/.claude'\nwork = '~/work'\n");

    let accounts = |arguments: &[&str]| -> Vec<Value> {
        run_json(&home, ".", arguments).iter().map(|row| row["account"].clone()).collect()
    };
    assert_eq!(accounts(&["search", "--json", "is paid"]), ["work"]);
    let server = Server::start(&home);
    let (picker, _client) = (server.pane("%0"), server.attach());
    picker.enter("cd ~/project; clear; claude-sessions pick");
    wait_for_rows(&picker, &["A personal one", "the invoice"]);
    picker.keys(&["Down"]);
    picker.wait_for_text("· work ·");
    picker.keys(&["Enter"]);
    wait_for("another pane", || server.pane("main:").id().to_owned(), |id| id != picker.id());
    server.pane("main:").wait_for_text("It is paid.");
    wait_for("the live session", || accounts(&["ls", "--json"]), |accounts| accounts == &["work"]);

    home.write(".config/claude-status/config.toml", "[accounts]\nwork = 'work'\n");
    let refused = home.command("claude-sessions").args(["search", "paid"]).output().unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("must start with / or ~/"));
}
