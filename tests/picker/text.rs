//! Transcripts that are wide, damaged or full of escape sequences.

use std::fs;

use serde_json::json;
use support::{Home, wait_for};
use unicode_width::UnicodeWidthStr;

use crate::fixture::*;

#[test]
fn wide_titles_keep_the_columns_straight_at_any_width() {
    let home = Home::new();
    conversation(&home, "shop", 1, &"日本語のタイトル".repeat(12));
    conversation(&home, "shop", 2, &"🚀 ship 🎉".repeat(20));
    conversation(&home, "商店", 3, "한국어 cafe\u{301}");
    let terminal = pick(&home, 60, "--all");
    for width in [60, 61, 120] {
        terminal.resize(width, 24);
        wait_for(
            "rows that end at the edge",
            || terminal.screen(),
            |screen| {
                let rows = rows(screen);
                rows.len() == 3
                    && rows.iter().all(|row| row.width() == usize::from(width) && row.ends_with('h'))
            },
        );
    }
    terminal.type_text("タイトル");
    wait_for_rows(&terminal, &["日本語のタイトル"]);
}

#[test]
fn composed_emoji_spill_into_no_other_row() {
    support::on_every_tmux(|home| {
        conversation(home, "shop", 1, "👩‍💻 pair ❤️ on ⚠️ it 👍🏽 1️⃣ ✅️ now");
        conversation(home, "shop", 2, "🇯🇵 flag 👨‍👩‍👧 family");
        conversation(home, "shop", 3, "plain");
        let terminal = pick(home, 60, "");
        for (title, key) in [("pair", "Down"), ("family", "Down"), ("plain", "Home"), ("pair", "Down")] {
            wait_for_cursor(&terminal, title);
            let screen = wait_for_rows(&terminal, &["2    1h", "4    2h", "6    3h"]);
            assert!(rows(&screen).iter().all(|row| row.width() == 60), "{screen}");
            terminal.keys(&[key]);
        }
    });
}

#[test]
fn a_transcript_cannot_send_escape_sequences() {
    let home = Home::new();
    let sequences = "\x1b]2;renamed\x07\x1b[41m\u{9b}41m\x1b[?1049l";
    let path = conversation(&home, "shop", 1, &format!("Title{sequences}end"));
    let reply = json!({ "type": "assistant", "message": { "content": format!("Reply{sequences}last") } });
    fs::write(&path, format!("{}{reply}\n", fs::read_to_string(&path).unwrap())).unwrap();
    let terminal = pick(&home, 120, "");
    wait_for_cursor(&terminal, "end");
    terminal.wait_for_text("last");
    assert_ne!(terminal.expand("#{pane_title}"), "renamed");
    assert_eq!(terminal.expand("#{alternate_on}"), "1");
    assert!(!terminal.styled_screen().contains("\x1b[41m"));
}

#[test]
fn damage_hides_nothing_else_and_a_conversation_with_no_prompt_is_left_out() {
    let home = shop();
    let path = conversation(&home, "shop", 2, SHOP[1]);
    let whole = fs::read_to_string(&path).unwrap().replace('\n', "\r\n");
    fs::write(
        &path,
        format!("\u{feff}{whole}\0\0 garbage\n{{\"type\":\"novel\"}}\n{{\"type\":\"user\",\"mess"),
    )
    .unwrap();
    let clear = json!({ "type": "user", "cwd": home.path("shop"), "message": { "content": "<command-name>/clear</command-name>" } });
    fs::write(path.with_file_name("cleared.jsonl"), format!("{clear}\n")).unwrap();
    fs::write(path.with_file_name("empty.jsonl"), "").unwrap();
    fs::create_dir(path.with_file_name("folder.jsonl")).unwrap();
    let terminal = pick(&home, 80, "");
    wait_for_rows(&terminal, &["4   now", SHOP[0], SHOP[2]]);
    terminal.wait_for_text("Answer 2.1");
}

#[test]
fn no_color_leaves_no_colour() {
    let home = shop();
    let is_coloured = |home: &Home| {
        let terminal = pick(home, 80, "login");
        terminal.wait_for_text("Answer 1.0");
        regex::Regex::new("\x1b\\[[34][0-8]").unwrap().is_match(&terminal.styled_screen())
    };
    assert!(is_coloured(&home));
    home.set_env("NO_COLOR", "1");
    assert!(!is_coloured(&home));
}
