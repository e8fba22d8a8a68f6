//! Putting conversations away, and getting them back.

use std::fs;

use serde_json::json;
use support::Home;

use crate::fixture::*;

const FILE: &str = ".local/state/claude-status/archive.json";

#[test]
fn archives_peeks_and_restores_without_touching_the_transcript() {
    let home = shop();
    let transcript = conversation(&home, "shop", 1, SHOP[0]);
    let state = || (fs::read(&transcript).unwrap(), transcript.metadata().unwrap().modified().unwrap());
    let before = state();
    let first = pick(&home, 60, "");
    wait_for_cursor(&first, SHOP[0]);
    first.keys(&["C-r"]);
    wait_for_rows(&first, &SHOP[1..]);
    wait_for_cursor(&first, SHOP[1]);

    let listed = support::stdout_of(home.command("claude-sessions").args(["ls", "--all"]));
    assert!(!listed.contains(SHOP[0]) && listed.contains(SHOP[1]), "{listed}");

    let second = pick(&home, 60, "");
    wait_for_rows(&second, &SHOP[1..]);
    second.keys(&["C-v"]);
    wait_for_rows(&second, &SHOP[..1]);
    second.wait_for_text("Answer 1.0");
    second.keys(&["C-r"]);
    second.wait_for_text("Nothing is archived.");
    wait_for_rows(&first, &SHOP);
    assert_eq!(state(), before);
}

#[test]
fn two_pickers_lose_none_of_each_others_changes() {
    let home = Home::new();
    for number in 1..=20 {
        conversation(&home, "shop", number, if number % 2 == 0 { "even" } else { "odd" });
    }
    let pickers = [pick(&home, 80, "^even"), pick(&home, 80, "^odd")];
    pickers.iter().for_each(|picker| _ = picker.wait_for_text("10/20\n"));
    pickers.iter().for_each(|picker| picker.keys(&["C-r"; 10]));
    pickers.iter().for_each(|picker| _ = picker.wait_for_text("0/0"));
    let stored: serde_json::Value = serde_json::from_slice(&fs::read(home.path(FILE)).unwrap()).unwrap();
    assert_eq!((&stored["version"], stored["ids"].as_array().unwrap().len()), (&json!(1), 20));
}

#[test]
fn a_damaged_archive_is_reported_and_left_as_it_is() {
    let home = shop();
    let file = home.write(FILE, "{\"version\": 1, \"ids\": [\"a");
    let terminal = pick(&home, 120, "");
    wait_for_rows(&terminal, &SHOP);
    terminal.wait_for_text("archive.json is damaged");
    terminal.keys(&["Down"]);
    wait_for_cursor(&terminal, SHOP[1]);
    terminal.keys(&["C-r"]);
    terminal.wait_for_text("archive.json is damaged");
    wait_for_rows(&terminal, &SHOP);
    assert_eq!(fs::read_to_string(file).unwrap(), "{\"version\": 1, \"ids\": [\"a");
}
