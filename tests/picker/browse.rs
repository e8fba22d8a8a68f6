//! Listing, searching and sorting closed conversations.

use std::fs::{self, File};
use std::time::SystemTime;

use serde_json::json;
use support::Home;

use crate::fixture::*;

#[test]
fn lists_this_project_with_counts_and_ages_then_all_on_tab() {
    let home = shop();
    let terminal = pick(&home, 80, "");
    wait_for_rows(&terminal, &SHOP);
    wait_for_rows(&terminal, &["2    1h", "4    2h", "6    3h"]);
    assert!(terminal.wait_for_text("● Answer 1.0").starts_with("~/shop"));
    terminal.keys(&["Down"]);
    terminal.wait_for_text("● Answer 2.1");

    terminal.keys(&["Tab"]);
    wait_for_rows(&terminal, &["shop", "shop", "shop", "blog"]);
    wait_for_cursor(&terminal, SHOP[1]);
    terminal.keys(&["C-l"]);
    terminal.wait_until_gone("Answer");
    terminal.keys(&["Escape"]);
    assert!(!terminal.wait_for_text("exit=0").contains("NAME"));
}

#[test]
fn a_project_is_its_repository_and_not_a_folder_with_a_like_name() {
    let home = Home::new();
    home.write("shop/.git/HEAD", "");
    conversation(&home, "shop", 1, "At the root");
    conversation(&home, "shop/api", 2, "In a folder");
    conversation(&home, "shop-api", 3, "Next door");
    let terminal = pick(&home, 80, "--all");
    wait_for_rows(&terminal, &["At the root", "In a folder", "Next door"]);
    terminal.keys(&["Tab"]);
    wait_for_rows(&terminal, &["At the root", "In a folder"]);
}

#[test]
fn searches_fuzzily_with_the_keys_of_a_shell() {
    let terminal = pick(&shop(), 80, "-a spchk");
    assert!(wait_for_rows(&terminal, &[SHOP[1]]).contains("1/4"));
    terminal.keys(&["C-u"]);
    terminal.type_text("/blog");
    wait_for_rows(&terminal, &["Write the feed"]);
    terminal.keys(&["C-w"]);
    terminal.type_text("00000003");
    wait_for_rows(&terminal, &[SHOP[2]]);

    terminal.type_text(" one two");
    terminal.wait_for_text("Nothing matches.");
    for (keys, query) in [
        (&["M-b", "X"][..], "00000003 one Xtwo"),
        (&["C-k", "BSpace"], "00000003 one"),
        (&["C-a", "M-d", "C-d"], "ne"),
        (&["C-e", "t", "Left", "C-u"], "t"),
        (&["Escape"], "type to search"),
    ] {
        terminal.keys(keys);
        wait_for_query(&terminal, query);
    }
}

#[test]
fn sorts_by_each_column() {
    let terminal = pick(&shop(), 80, "--all");
    terminal.wait_for_text("by state · 4\n");
    for (key, name, rows) in [
        ("C-s", "by name", ["Add", "Fix", "Speed", "Write"]),
        ("M-s", "by name reversed", ["Write", "Speed", "Fix", "Add"]),
        ("C-s", "by project", ["Write", "Fix", "Speed", "Add"]),
        ("C-s", "by messages", ["Write", "Add", "Speed", "Fix"]),
        ("C-s", "by age", ["Fix", "Speed", "Add", "Write"]),
    ] {
        terminal.keys(&[key]);
        terminal.wait_for_text(name);
        wait_for_rows(&terminal, &rows);
    }
}

#[test]
fn rows_follow_the_files_and_keep_their_order() {
    let home = shop();
    let terminal = pick(&home, 80, "--all");
    wait_for_cursor(&terminal, SHOP[0]);
    terminal.keys(&["Down"]);
    wait_for_cursor(&terminal, SHOP[1]);

    let renamed = conversation(&home, "shop", 3, "Refunds, renamed");
    File::open(&renamed).unwrap().set_modified(SystemTime::now()).unwrap();
    wait_for_rows(&terminal, &[SHOP[0], SHOP[1], "6   now", "feed"]);
    let fresh = conversation(&home, "new-project", 5, "Brand new");
    terminal.wait_for_text("Brand new");
    fs::remove_dir_all(fresh.parent().unwrap()).unwrap();
    fs::remove_file(renamed.with_file_name("00000001-0000-4000-8000-000000000000.jsonl")).unwrap();
    wait_for_rows(&terminal, &[SHOP[1], "Refunds, renamed", "feed"]);
    wait_for_cursor(&terminal, SHOP[1]);
}

#[test]
fn scrolls_through_more_than_the_first_frame_read() {
    let home = Home::new();
    (1..=60).for_each(|number| _ = conversation(&home, "shop", number, &format!("Number {number} ")));
    let terminal = pick(&home, 80, "");
    terminal.wait_for_text("· 60\n");
    terminal.keys(&["End"]);
    wait_for_cursor(&terminal, "120    2d");
    terminal.wait_for_text("Answer 60.59");
    terminal.keys(&["S-Up"]);
    terminal.wait_until_gone("Answer 60.59");
    terminal.keys(&["Home", "PageDown"]);
    wait_for_cursor(&terminal, "Number 11 ");
}

#[test]
fn starts_with_no_history_and_shows_the_first_conversation_to_come() {
    let home = Home::new();
    home.folder("shop");
    let terminal = pick(&home, 60, "");
    terminal.wait_for_text("No conversations yet.");
    terminal.keys(&["Enter", "C-x", "C-r", "?"]);
    terminal.wait_for_text("filter by state");
    terminal.keys(&["q"]);
    conversation(&home, "shop", 1, "The first");
    wait_for_cursor(&terminal, "The first");
}

#[test]
fn flags_beat_the_config_file_and_a_mistake_names_its_line() {
    let (home, file) = (shop(), ".config/claude-status/config.toml");
    home.write(file, "[picker]\nall = true\nsort = 'title'\n");
    wait_for_rows(&pick(&home, 80, ""), &["Add", "Fix", "Speed", "Write"]);
    wait_for_rows(&pick(&home, 80, "--project --sort age"), &SHOP);

    let complaint = || {
        let output = home.command("claude-sessions").arg("pick").output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(complaint().contains("needs a terminal"));
    home.write(file, "[picker]\nsort = 'size'\n");
    assert!(complaint().contains("config.toml, line 2"));
}

#[test]
fn sorts_by_creation_and_keeps_headless_runs_last() {
    let home = shop();
    let started = |number: u64, title: &str, day: u8, entrypoint: &str| {
        let path = conversation(&home, "shop", number, title);
        let timestamp = format!("2020-01-{day:02}T00:00:00.000Z");
        let cwd = home.path("shop");
        append(
            &path,
            &[json!({ "type": "system", "cwd": cwd, "timestamp": timestamp, "entrypoint": entrypoint })],
        );
    };
    started(1, SHOP[0], 2, "cli");
    started(2, SHOP[1], 1, "cli");
    started(3, SHOP[2], 3, "cli");
    started(5, "A round of a loop", 4, "sdk-cli");
    let terminal = pick(&home, 80, "--sort created");
    let screen = wait_for_rows(&terminal, &[SHOP[2], SHOP[0], SHOP[1], "A round of a loop (headless)"]);
    assert!(screen.contains("CREATED"), "{screen}");
    terminal.keys(&["M-s"]);
    wait_for_rows(&terminal, &[SHOP[1], SHOP[0], SHOP[2], "(headless)"]);
}

#[test]
fn a_closed_conversation_shows_its_name_beside_its_title_and_a_tool_keeps_its_file_name() {
    let home = shop();
    let file = home.path(format!("shop/src/{}/refund.rs", "deep/".repeat(30)));
    let read = |id: &str, path| json!({ "type": "tool_use", "id": id, "name": "Read", "input": { "file_path": path } });
    let calls = [read("a", home.path("shop/src/main.rs")), read("b", file)];
    let lines = [
        json!({ "type": "assistant", "message": { "content": calls } }),
        json!({ "type": "custom-title", "customTitle": "money" }),
    ];
    append(&conversation(&home, "shop", 3, SHOP[2]), &lines);
    let terminal = pick(&home, 80, "money");
    wait_for_rows(&terminal, &["money: Add refunds"]);
    let screen = terminal.wait_for_text("▸ Read src/main.rs\n▸ Read …/deep/");
    assert!(screen.contains("/refund.rs\n"), "{screen}");
}
