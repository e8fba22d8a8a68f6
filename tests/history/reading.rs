use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use claude_status::agent::claude::history::{self, Line, MessageCounter, Reader, Summary};
use serde_json::json;

use crate::fixture::*;

fn prompt_of(line: Line) -> Option<String> {
    line.parse_message()?.prompt()
}

#[test]
fn project_folders_are_named_as_claude_code_names_them() {
    let name = |path: &str| history::project_name(Path::new(path));
    assert_eq!(name("/a/my.app_v2/with space"), "-a-my-app-v2-with-space");
    assert_eq!(name("/café-日本/emoji-😀"), "-caf-----emoji---");
    let long = format!("/tmp/w/{0}/{0}", "a".repeat(120));
    assert_eq!(&name(&long)[200..], "-j9hmr4");
    assert_eq!(&name(&(long + "b"))[200..], "-sxa5gu");
}

#[test]
fn samples_are_summarised() {
    let projects = ["-home-user-code-shop-api", "-home-user-code-my-parser-v2"];
    let paths = projects.map(|name| history::transcripts_in(&samples().join("projects").join(name))).concat();
    let describe = |summary: &Summary| {
        let (count, cwd) =
            (MessageCounter::new(&summary.path).count().unwrap(), summary.cwd.as_ref().unwrap());
        format!("{:.4}|{}|{}|{}|{count}", summary.id, summary.title, cwd.display(), summary.has_prompt)
    };
    let mut found: Vec<_> = history::summaries(&paths).iter().map(describe).collect();
    found.sort();
    let expected = [
        "1111|Add health endpoint|/home/user/code/shop-api|true|7",
        "2222|Survey the code|/home/user/code/shop-api|true|4",
        "3333|Review the parser|/home/user/code/my_parser.v2|true|4",
        "4444|Essay on terminals|/home/user/code/my_parser.v2|true|7",
        "bdaa||/home/user/code/my_parser.v2|false|0",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_summary_finds_a_far_title_and_the_starting_folder() {
    let home = empty_home();
    let mut moved = reply("m", 1, says(&"x".repeat(300_000)));
    moved["cwd"] = json!("/somewhere/else");
    let title = json!({ "type": "custom-title", "customTitle": "named" });
    let summary = Summary::read(&transcript(&home, "a", &[title, prompt("first"), moved.clone()])).unwrap();
    assert_eq!((summary.name.as_deref(), summary.cwd.unwrap()), (Some("named"), "/code/app".into()));
    assert_eq!(Summary::read(&transcript(&home, "b", &[prompt("first"), moved])).unwrap().title, "first");
}

#[test]
fn a_preview_is_the_end_of_the_conversation() {
    let home = empty_home();
    let path = transcript(&home, "a", &[prompt("one"), reply("m", 1, says("two")), prompt("three")]);
    let texts: Vec<_> =
        history::last_messages(&path, 2).unwrap().into_iter().map(|event| event.text).collect();
    assert_eq!(texts, ["two", "three"]);
}

#[test]
fn half_a_surrogate_pair_costs_one_character() {
    let home = empty_home();
    let lines = jsonl(&[prompt("cut HALF"), reply("m", 1, says("also HALF"))]).replace("HALF", r"\ud83d");
    let events = history::last_messages(&home.write("a.jsonl", lines), 9).unwrap();
    let texts: Vec<_> = events.iter().map(|event| event.text.trim_end_matches('\u{fffd}')).collect();
    assert_eq!(texts, ["cut ", "also "]);
}

#[test]
fn every_good_line_is_read_once_however_it_arrives_and_whatever_surrounds_it() {
    let home = empty_home();
    let junk: [&[u8]; 7] = [
        b"",
        b"{\"type\":\"user\",\"message\":{\"con",
        b"\xff\0\0",
        b"[1]",
        b"{\"type\":7}",
        b"{\"type\":\"new\"}",
        b"{",
    ];
    for seed in 0..20 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut bytes = Vec::from(if rng.bool() { "\u{feff}" } else { "" });
        let mut expected = Vec::new();
        for number in 0..20 {
            let length = if rng.u8(..10) == 0 { 50_000 } else { 50 };
            expected.push(format!("{number}{}", "é".repeat(rng.usize(..length))));
            bytes.extend(prompt(&expected[number]).to_string().bytes());
            if number < 19 || rng.bool() {
                bytes.extend(if rng.bool() { "\n" } else { "\r\n" }.bytes());
                bytes.extend([junk[rng.usize(..junk.len())], b"\n"].concat());
            }
        }
        let path = home.path("growing.jsonl");
        let (mut reader, mut forwards, mut written) = (Reader::new(&path), Vec::new(), 0);
        while written < bytes.len() {
            written = bytes.len().min(written + rng.usize(1..bytes.len() / 3));
            fs::write(&path, &bytes[..written]).unwrap();
            reader.read(|line| forwards.extend(prompt_of(line))).unwrap();
        }
        assert!(forwards == expected, "forwards, seed {seed}");

        let mut backwards = Vec::new();
        let collect = |line: Line| {
            backwards.extend(prompt_of(line));
            ControlFlow::Continue(())
        };
        history::read_backwards(&path, collect).unwrap();
        assert!(backwards.iter().rev().eq(&expected), "backwards, seed {seed}");
    }
}

#[test]
fn model_names_lose_their_dates_and_providers() {
    for name in [
        "claude-opus-4-1-20250805",
        "claude-opus-4-1@20250805",
        "us.anthropic.claude-opus-4-1-20250805-v1:0",
        "claude-opus-4-1[1m]",
    ] {
        assert_eq!(history::short_model_name(name), "opus-4-1");
    }
    assert_eq!(history::short_model_name("claude-sonnet-4-0"), "sonnet-4");
}

#[test]
fn a_count_reads_only_what_is_new_unless_the_file_is_replaced() {
    let home = empty_home();
    let path = transcript(&home, "a", &[prompt("one"), reply("m", 1, says("two"))]);
    let mut counter = MessageCounter::new(&path);
    assert_eq!(counter.count().unwrap(), 2);
    // What was read is blanked, which only a second reading would notice.
    fs::write(&path, " ".repeat(fs::read(&path).unwrap().len())).unwrap();
    append(&path, &jsonl(&[prompt("three"), prompt("three")]));
    assert_eq!(counter.count().unwrap(), 3);
    transcript(&home, "a", &[prompt("anew")]);
    assert_eq!(counter.count().unwrap(), 1);
}

#[test]
fn a_byte_that_is_not_utf8_costs_one_character_and_no_usage() {
    let home = empty_home();
    let lines = jsonl(&[prompt("caf~"), reply("m", 7, says("th~")), reply("n", 2, says("~"))]);
    let bytes: Vec<u8> =
        lines.trim_end().bytes().map(|byte| if byte == b'~' { 0xe9 } else { byte }).collect();
    let path = home.write(".claude/projects/-code-app/a.jsonl", bytes);
    let texts: Vec<_> = history::last_messages(&path, 9).unwrap().into_iter().map(|it| it.text).collect();
    assert_eq!(texts, ["caf\u{fffd}", "th\u{fffd}", "\u{fffd}"]);
    assert_eq!(tokens(&run_json(&home, "activity")["totals"]), [2, 9, 0, 0]);
}
