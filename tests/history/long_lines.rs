//! Lines that are too long to read whole. `scripts/bench-history` measures the memory that they take.

use std::ops::ControlFlow;

use claude_status::agent::claude::history::{self, LONGEST_LINE, Line, Reader};
use serde_json::json;

use crate::fixture::*;

fn text_of(line: Line) -> Option<String> {
    Some(line.parse_message()?.message.text().into())
}

#[test]
fn a_long_line_keeps_the_start_of_its_text_in_both_directions() {
    let home = empty_home();
    let pattern = "a \"quoted\" \\ é 日本 \u{1}\n";
    let long = format!("{}{}", pattern.repeat(20_000), "x".repeat(LONGEST_LINE));
    // Each shift puts the cut in another place among the escapes and wide characters.
    for shift in [0, 3, 13, 17, 22] {
        let long = format!("{}{long}", "-".repeat(shift));
        let line = jsonl(&[reply("m", 7, says("LONG"))]).replace("\"LONG\"", &json!(long).to_string());
        let path =
            home.write("a.jsonl", format!("{}{}", jsonl(&[prompt("before")]), &line[..line.len() - 99]));

        let mut reader = Reader::new(&path);
        let mut forwards = Vec::new();
        reader.read(|line| forwards.extend(text_of(line))).unwrap();
        assert_eq!(forwards, ["before"], "the long line is only half written");
        append(&path, &format!("{}{}", &line[line.len() - 99..], jsonl(&[prompt("after")])));
        reader.read(|line| forwards.extend(text_of(line))).unwrap();
        let kept = forwards[1].strip_suffix('…').unwrap();
        assert!(kept.len() > 100_000 && long.starts_with(kept), "shift {shift}");
        assert_eq!(forwards[2..], ["after"]);

        let mut backwards = Vec::new();
        let collect = |line: Line| {
            backwards.extend(text_of(line));
            ControlFlow::Continue(())
        };
        history::read_backwards(&path, collect).unwrap();
        assert!(backwards.iter().rev().eq(&forwards), "shift {shift}");
    }
}

#[test]
fn its_usage_counts_and_a_line_that_cannot_be_shortened_is_reported() {
    let home = empty_home();
    let lines = jsonl(&[
        reply("long", 7, says("LONG")),
        reply("wide", 100, json!("WIDE")),
        reply("m", 2, says("hi")),
    ]);
    let lines = lines
        .replace("LONG", &"x".repeat(LONGEST_LINE))
        .replace("\"WIDE\"", &format!("{}{{}}", "{},".repeat(LONGEST_LINE / 2)));
    home.write(".claude/projects/-code-app/a.jsonl", lines);
    for _ in ["read", "from the saved sums"] {
        let output = home.command("claude-sessions").args(["activity", "--json"]).output().unwrap();
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(report["totals"]["output_tokens"], 9);
        assert_shows(&String::from_utf8_lossy(&output.stderr), &["1 line", "a.jsonl", "8 MiB"]);
    }
    assert_shows(&run(&home, "monitor session a"), &["1 line too long to read", "● hi"]);
}
