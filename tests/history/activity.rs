use std::collections::HashMap;

use serde_json::{Value, json};

use crate::fixture::*;

#[test]
fn sample_totals_are_exact() {
    let home = sample_home();
    let report = run_json(&home, "activity");
    assert_eq!(tokens(&report["totals"]), [152, 1_906, 347_250, 41_110]);
    assert_eq!(
        ["sessions", "prompts", "replies", "tool_calls"].map(|key| &report["totals"][key]),
        [4, 8, 16, 14]
    );
    // What Claude Code itself reported for that day's one session.
    assert_eq!(
        (&report["days"][2]["date"], &report["days"][2]["cost_usd"]),
        (&json!("2027-01-01"), &json!(0.0901))
    );
    assert_eq!(report["projects"][0]["project"], "/home/user/code/shop-api");
    assert_eq!(run_json(&home, "activity"), report, "from the cache");
    assert_shows(
        &run(&home, "activity"),
        &["4 sessions", "$0.31", "Messages by day", "Messages by hour", "opus-5-6"],
    );
}

#[test]
fn a_message_counts_once_at_its_final_usage_in_whichever_files_it_is() {
    for seed in 0..4 {
        let (home, mut rng) = (empty_home(), fastrand::Rng::with_seed(seed));
        let mut files: HashMap<String, Vec<(u32, u64)>> = HashMap::new();
        for _ in 0..12 {
            let place = ["s1", "s2", "s1/subagents/agent-a", "s3/subagents/flow/agent-b", "agent-old"]
                [rng.usize(..5)];
            let name = format!(".claude/projects/-p{}/{place}.jsonl", rng.u8(..2));
            let lines = files.entry(name.clone()).or_default();
            lines.extend((0..6).map(|_| (rng.u32(..30), rng.u64(1..1000))));
            lines.sort();
            let line = |(id, output): &(u32, u64)| {
                reply(&format!("msg_{id}"), *output, json!({ "type": "tool_use", "id": id, "name": "Bash" }))
            };
            home.write(&name, jsonl(&lines.iter().map(line).collect::<Vec<_>>()));
            let mut lines: Vec<_> = files.values().flatten().copied().collect();
            lines.sort();
            let finals: HashMap<u32, u64> = lines.into_iter().collect();
            let report = run_json(&home, "activity");
            assert_eq!(
                tokens(&report["totals"]),
                [finals.len() as u64, finals.values().sum(), 0, 0],
                "seed {seed}"
            );
            assert_eq!(report["totals"]["tool_calls"], finals.len());
            assert_eq!(run_json(&home, "activity --no-cache"), report, "seed {seed}");
        }
    }
}

/// The expected costs are those that Claude Code 2.1.358 reports for the same usage.
#[test]
fn costs_agree_with_claude_code() {
    let cases = [
        ("claude-opus-5-6", json!({}), 0.038),
        ("claude-opus-5-6", json!({ "speed": "fast" }), 0.076),
        ("claude-opus-5-6", json!({ "inference_geo": "us" }), 0.0418),
        ("claude-opus-5-6", json!({ "server_tool_use": { "web_search_requests": 1 } }), 0.048),
        ("claude-fable-5-2", json!({}), 0.074),
        ("claude-sonnet-4-5-20250929", json!({}), 0.03),
    ];
    let home = empty_home();
    for (model, mut usage, dollars) in cases {
        usage["input_tokens"] = json!(1000);
        usage["output_tokens"] = json!(700);
        usage["cache_read_input_tokens"] = json!(10_000);
        usage["cache_creation_input_tokens"] = json!(3000);
        usage["cache_creation"] = json!({ "ephemeral_1h_input_tokens": 1000 });
        transcript(
            &home,
            "a",
            &[json!({ "type": "assistant", "message": { "id": "m", "model": model, "usage": usage } })],
        );
        assert_eq!(run_json(&home, "activity --no-cache")["totals"]["cost_usd"], dollars, "{model} {usage}");
    }
}

#[test]
fn an_unknown_model_is_unpriced_and_never_free() {
    let home = empty_home();
    let mut future = reply("new", 9, says("hi"));
    future["message"]["model"] = json!("claude-opus-5-9");
    transcript(&home, "a", &[future]);
    let report = run_json(&home, "activity");
    assert_eq!(
        (&report["totals"]["cost_usd"], &report["unpriced_models"]),
        (&Value::Null, &json!(["claude-opus-5-9"]))
    );
    assert_hides(&run(&home, "activity"), &["$"]);

    transcript(&home, "b", &[reply("old", 1_000_000, says("hi"))]);
    assert_shows(&run(&home, "activity"), &["$20.00+", "unpriced"]);
}

#[test]
fn days_and_hours_are_local_even_from_the_cache() {
    let home = empty_home();
    let mut late = prompt("late");
    late["timestamp"] = json!("2026-06-01T18:20:00Z");
    transcript(&home, "a", &[late]);
    for (zone, date, hour) in [("UTC", "2026-06-01", 18), ("<+0545>-5:45", "2026-06-02", 0)] {
        home.set_env("TZ", zone);
        let report = run_json(&home, "activity");
        assert_eq!((&report["days"][0]["date"], &report["hours"][hour]), (&json!(date), &json!(1)));
    }
}

#[test]
fn days_limits_the_period_and_the_flag_beats_the_file() {
    let home = empty_home();
    let aged = |days: i64| {
        let mut line = reply(&days.to_string(), 1, says("hi"));
        line["timestamp"] =
            json!(jiff::Timestamp::from_second(jiff::Timestamp::now().as_second() - days * 86_400).unwrap());
        line
    };
    transcript(&home, "a", &[aged(40), aged(10), aged(0)]);
    home.write(".config/claude-status/config.toml", "[activity]\ndays = 5\n");
    let replies = ["activity", "activity --days 20", "activity --all"]
        .map(|line| run_json(&home, line)["totals"]["replies"].take());
    assert_eq!(replies, [1, 2, 3]);
}

#[test]
fn the_figures_come_before_the_charts_and_a_wide_pane_has_two_columns() {
    let home = sample_home();
    let (_server, pane) = on_screen(&home, "activity --watch", 80, 24);
    wait_for_all(&pane, &["q quit", "Cost", "2027-01-02", "opus-5-6", "shop-api", "Add health endpoint"]);
    pane.keys(&["d", "m", "p"]);
    for hidden in ["Cache r", "2027-01-01 Fri", "opus-5-6"] {
        pane.wait_until_gone(hidden);
    }
    pane.wait_for_text("Messages by day");

    let (_server, pane) = on_screen(&sample_home(), "activity --watch", 160, 45);
    let screen = pane.wait_for_text("Messages by hour");
    assert!(screen.lines().any(|row| row.starts_with("Day") && row.contains("Session")), "{screen}");
}

#[test]
fn parts_and_presets_come_from_the_file_and_the_flags() {
    let home = sample_home();
    home.write(".config/claude-status/config.toml", "[activity]\npreset = 'minimal'\nshow = ['models']\n");
    let by_file = run(&home, "activity");
    assert_shows(&by_file, &["Day", "Model", "Tokens"]);
    assert_hides(&by_file, &["Project", "Messages by", "Cache r"]);
    assert_hides(&run(&home, "activity --hide models"), &["Model"]);
    assert_shows(&run(&home, "activity --preset debug"), &[HEALTH, "Messages by hour", "Cache r"]);
}

#[test]
fn no_history_is_no_error() {
    let home = empty_home();
    assert_eq!(tokens(&run_json(&home, "activity")["totals"]), [0; 4]);
    assert_shows(&run(&home, "activity"), &["No messages"]);
}

#[test]
fn the_later_lines_of_a_reply_count_as_if_each_were_parsed_whole() {
    let mut rng = fastrand::Rng::with_seed(3);
    let (mut text, mut output, mut calls) = (String::new(), 0, 0);
    for id in 0..200 {
        let mut tokens = 1;
        for _ in 0..rng.usize(1..5) {
            // A call's input may look like the usage before it.
            let decoy =
                format!(r#"{{"usage":{{"cache_creation":{{}},"output_tokens":{tokens}}},"content":[]}}"#);
            tokens *= rng.choice([1, 1, 10]).unwrap();
            let is_call = rng.bool();
            calls += u64::from(is_call);
            let kind = if is_call { "tool_use" } else { "text" };
            let block = format!(r#"{{"type":"{kind}","id":"t{calls}","input":{decoy}}}"#);
            let usage = format!(r#"{{"cache_creation":{{}},"output_tokens":{tokens}}}"#);
            let message =
                format!(r#"{{"id":"msg_{id:024}","model":"m","content":[{block}],"usage":{usage}}}"#);
            text += &(format!(r#"{{"message":{message},"requestId":"req_1","type":"assistant"}}"#) + "\n")
                .repeat(rng.usize(1..3));
        }
        output += tokens;
    }
    let home = empty_home();
    home.write(".claude/projects/-code-app/a.jsonl", text);
    let totals = &run_json(&home, "activity")["totals"];
    assert_eq!([&totals["replies"], &totals["output_tokens"], &totals["tool_calls"]], [200, output, calls]);
}
