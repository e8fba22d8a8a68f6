//! Searching what was said, with `search` and in the picker.

use std::fs;

use claude_status::agent::claude::history::Phrase;
use serde_json::{Value, json};
use support::{Home, repo, stdout_of};

use crate::fixture::*;

/// The number of each conversation that was found, with its matching line.
fn search(home: &Home, text: &str) -> Vec<(u64, String)> {
    let describe = |row: &Value| (number_of(row), row["match"].as_str().unwrap().to_owned());
    run_json(home, "shop", &["search", "--json", "--", text]).iter().map(describe).collect()
}

fn says(kind: &str, content: Value) -> Value {
    json!({ "type": kind, "message": { "content": content } })
}

#[test]
fn finds_text_in_any_case_and_script_and_however_json_writes_it() {
    let home = shop();
    let path = conversation(&home, "shop", 2, SHOP[1]);
    let reply =
        "First line\n  Say \"hi\" to C:\\new\ttable\nÉCOLE Привет 日本語のテスト 🚀 a.b*(c\nLast line";
    append(&path, &[says("assistant", json!([{ "type": "text", "text": reply }]))]);
    let escaped =
        r#"{"type": "user", "message": {"content": "na\u00efve \ud83d\ude00 and\/or \u003ctag\u003e"}}"#;
    fs::write(&path, fs::read_to_string(&path).unwrap() + escaped + "\n").unwrap();

    let (second, third) = ("Say \"hi\" to C:\\new\ttable", "ÉCOLE Привет 日本語のテスト 🚀 a.b*(c");
    for (texts, line) in [
        (&["say \"HI\"", "c:\\NEW", "\"", "\\"][..], second),
        (&["école", "пРИВЕТ", "本語", "🚀", "a.b*(c"], third),
        (&["NAÏVE", "😀", "and/or", "<tag>"], "naïve 😀 and/or <tag>"),
        (&["line say"], "First line Say \"hi\" to C:\\new\ttable"),
    ] {
        for text in texts {
            assert_eq!(search(&home, text), [(2, line.to_owned())], "{text}");
        }
    }
    // The `n` and `t` of an escaped line break and tab are no letters.
    for text in ["nécole", "ttable", "a.b.*c", "u00ef"] {
        assert_eq!(search(&home, text), [], "{text}");
    }
}

#[test]
fn tools_thinking_keys_and_injected_text_do_not_match() {
    let home = shop();
    let with = |mut line: Value, key: &str, value: Value| {
        line[key] = value;
        line
    };
    let lines = [
        says("user", json!([{ "type": "tool_result", "content": [{ "type": "text", "text": "zebra" }] }])),
        says(
            "assistant",
            json!([{ "type": "tool_use", "id": "t", "name": "Bash", "input": { "command": "zebra" } }]),
        ),
        says("assistant", json!([{ "type": "thinking", "thinking": "zebra" }])),
        says("api-request-blob", json!([{ "type": "text", "text": "zebra" }])),
        with(says("user", json!("zebra")), "isMeta", json!(true)),
        with(says("user", json!("zebra")), "isCompactSummary", json!(true)),
        with(says("assistant", json!("zebra")), "isSidechain", json!(true)),
        with(says("assistant", json!("zebra")), "isApiErrorMessage", json!(true)),
        says("user", json!("<local-command-stdout>zebra</local-command-stdout>")),
        says("user", json!("<task-notification><summary>zebra</summary></task-notification>")),
        says("user", json!("Feed the okapi\n<system-reminder>\nzebra\n</system-reminder>")),
        says(
            "user",
            json!([{ "type": "text", "text": "<ide_selection>zebra</ide_selection>" }, { "type": "image" }]),
        ),
        with(
            says("user", json!("<system-reminder>zebra</system-reminder>A tapir")),
            "origin",
            json!({ "kind": "human" }),
        ),
        says("user", json!("<pasted_content id=\"zebra\">\nA pasted llama\n</pasted_content id=\"zebra\">")),
        json!({ "type": "attachment", "attachment": { "type": "file", "content": "zebra" } }),
        json!({ "type": "attachment", "attachment": { "type": "queued_command", "prompt": "A queued yak" } }),
    ];
    append(&conversation(&home, "shop", 1, SHOP[0]), &lines);
    for text in ["zebra", "message", "content", "image", "reminder"] {
        assert_eq!(search(&home, text), [], "{text}");
    }
    for (text, line) in [
        ("okapi", "Feed the okapi"),
        ("tapir", "A tapir"),
        ("llama", "A pasted llama"),
        ("yak", "A queued yak"),
    ] {
        assert_eq!(search(&home, text), [(1, line.to_owned())]);
    }
}

#[test]
fn real_transcripts_match_on_prompts_and_replies_alone() {
    let home = Home::new();
    home.folder("shop");
    stdout_of(home.command("cp").arg("-R").arg(repo().join("tests/samples")).arg(".claude"));
    assert_eq!(search(&home, "TELEPRINTERS"), [(44444444, "teleprinters".to_owned())]);
    assert_eq!(search(&home, "long essay"), [(44444444, "Write a long essay".to_owned())]);
    for text in ["time.sleep", "Track them as tasks", "Request interrupted", "parentUuid", "[removed]"] {
        assert_eq!(search(&home, text), [], "{text}");
    }
}

#[test]
fn prints_rows_of_ls_with_the_line_and_stores_no_text() {
    let home = shop();
    let long = format!("{} needle\x1b]2;x\x07 {}", "before ".repeat(900), "after ".repeat(900));
    append(&conversation(&home, "blog", 4, "Write the feed"), &[says("user", json!(long))]);
    let found = |text| search(&home, text).into_iter().map(|(number, _)| number).collect::<Vec<_>>();
    assert_eq!(found("go ON"), [4, 1, 2, 3]);
    assert_eq!(run_json(&home, "shop", &["search", "--json", "--project", "go", "on"]).len(), 3);

    let mut row = run_json(&home, "shop", &["search", "needle", "--json"]).remove(0);
    let line = row.as_object_mut().unwrap().remove("match").unwrap();
    assert!(line.as_str().unwrap().chars().count() < 300, "{line}");
    assert!(run_json(&home, "shop", &["ls", "--all", "--json"]).contains(&row));

    let terminal = run_in_terminal(&home, 80, "search needle");
    let screen = terminal.wait_for_text("exit=0");
    let lines: Vec<&str> = screen.lines().collect();
    assert!(lines[1].starts_with("00000004") && lines[1].contains("Write the feed"), "{screen}");
    assert!(lines[2].starts_with("    you: …") && lines[2].contains("before  needle ]2;x"), "{screen}");
    assert_eq!(lines[3], "exit=0");

    let mut grep = home.command("grep");
    let holders = stdout_of(grep.args(["-rl", "--devices=skip", "before before", "."]));
    assert_eq!(holders.lines().count(), 1, "{holders}");
    let empty = home.command("claude-sessions").args(["search", " "]).output().unwrap();
    assert_eq!(empty.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&empty.stderr).contains("is empty"));
}

/// The shortcuts that spare parsing must never change the result.
#[test]
fn agrees_with_a_plain_search_of_the_decoded_text() {
    const PIECES: [&str; 14] =
        ["a", "B", "n", "u", " ", "\n", "\"", "\\", "/", "\u{1}", "Ж", "語", "{", "\"type\":"];
    let home = Home::new();
    let plain = |text: &str| text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..400 {
        let mut text =
            |most| (0..rng.usize(1..most)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect::<String>();
        let (said, wanted) = (text(60), text(4).to_uppercase());
        let Ok(phrase) = Phrase::new(&wanted) else { continue };
        let line = format!(
            r#"{{"message":{{"content":[{{"type":"text","text":{}}}]}},"type":"assistant"}}"#,
            json!(said)
        );
        let found = phrase.first_match(&home.write("one.jsonl", line + "\n"), || false).unwrap();
        assert_eq!(found.is_some(), plain(&said).contains(&plain(&wanted)), "{wanted:?} in {said:?}");
        if let Some(found) = found {
            assert_eq!(plain(&found.line[found.phrase]), plain(&wanted));
        }
    }
}

#[test]
fn the_picker_shows_the_matching_line_and_the_conversation_from_there() {
    let home = shop();
    let path = conversation(&home, "shop", 3, SHOP[2]);
    let mut lines = vec![says("assistant", json!("Two things.\nThe Zebra crossing needs paint."))];
    lines.extend((0..30).map(|number| says("user", json!(format!("Later {number}")))));
    append(&path, &lines);
    append(&conversation(&home, "blog", 4, "Write the feed"), &[says("user", json!("zebras again"))]);

    let terminal = pick(&home, 80, "");
    wait_for_cursor(&terminal, SHOP[2]);
    terminal.type_text("zebra");
    wait_for_rows(&terminal, &[SHOP[2], "Claude: The Zebra crossing needs paint."]);
    terminal.wait_for_text("● …The Zebra crossing needs paint.\n❯ Later 0");
    terminal.keys(&["Tab"]);
    terminal.wait_for_text("you: zebras again");
    terminal.type_text("s?");
    terminal.wait_for_text("Nothing matches.");
    append(&path, &[says("user", json!("More zebras?"))]);
    wait_for_rows(&terminal, &[SHOP[2], "you: More zebras?"]);
}
