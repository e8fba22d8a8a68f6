//! What replies cost, and which lines are the same reply.

use serde_json::{Value, json};
use support::{Claude, Home, Reply, stdout_of};

use crate::fixture::*;

fn reply_of(model: &str, usage: Value) -> Value {
    let mut line = reply("m", 0, says("hi"));
    line["message"]["model"] = json!(model);
    line["message"]["usage"] = usage;
    line
}

/// The totals of the session `a`, on which `activity` and `monitor session` must agree.
fn totals(home: &Home) -> Value {
    let activity = run_json(home, "activity --no-cache")["totals"].take();
    let session = run_json(home, "monitor session a");
    assert_eq!(tokens(&activity), tokens(&session["totals"]));
    assert_eq!(activity["cost_usd"], session["totals"]["cost_usd"]);
    assert_eq!(activity["replies"], session["replies"]);
    activity
}

#[test]
fn each_alias_costs_what_claude_code_says_it_does() {
    let home = empty_home();
    let _claude = Claude::scripted(&home, [Reply::text("Hi.").input_tokens(12_345).repeat()]);
    let mut expected = 0.0;
    for model in ["sonnet", "opus", "haiku", "fable", "claude-mythos-5-2"] {
        let arguments = ["-p", "hi", "--output-format", "json", "--model", model];
        let printed = stdout_of(home.command("claude").args(arguments).current_dir(home.path("project")));
        expected += serde_json::from_str::<Value>(&printed).unwrap()["total_cost_usd"].as_f64().unwrap();
        let report = run_json(&home, "activity");
        assert_eq!(report["unpriced_models"], json!([]), "{model}");
        assert!(
            (report["totals"]["cost_usd"].as_f64().unwrap() - expected).abs() < 1e-8,
            "{model}: {report}"
        );
    }
}

#[test]
fn a_model_costs_the_same_however_a_gateway_spells_it() {
    let home = empty_home();
    let cases = [
        ("anthropic/claude-sonnet-4.5", json!(3.0)),
        ("openrouter/anthropic/claude-3.7-sonnet:thinking", json!(3.0)),
        ("bedrock/eu.anthropic.claude-3-5-sonnet-20241022-v2:0", json!(3.0)),
        ("arn:aws:bedrock:us-east-1:1:inference-profile/global.anthropic.claude-opus-4-6-v1", json!(5.0)),
        ("vertex_ai/claude-opus-4-1@20250805", json!(15.0)),
        ("claude-3-5-haiku-latest", json!(0.8)),
        ("anthropic--claude-4.5-opus", json!(5.0)),
        ("Claude Haiku 4.5", json!(1.0)),
        ("claude_sonnet_4_0", json!(3.0)),
        ("sonnet-4.5-2025-09-29", json!(3.0)),
        ("anthropic/claude-opus-4.6-fast", Value::Null),
        ("claude-sonnet-4.9", Value::Null),
        ("qwen-3-opus-distill", Value::Null),
    ];
    for (model, dollars) in cases {
        transcript(&home, "a", &[reply_of(model, json!({ "input_tokens": 1_000_000 }))]);
        assert_eq!(run_json(&home, "activity --no-cache")["totals"]["cost_usd"], dollars, "{model}");
    }
}

#[test]
fn a_count_may_be_written_as_a_decimal_or_as_text() {
    let home = empty_home();
    let usage = json!({ "input_tokens": 12.0, "output_tokens": "7", "cache_read_input_tokens": null });
    transcript(&home, "a", &[reply_of("claude-opus-5-6", usage)]);
    assert_eq!(tokens(&totals(&home)), [12, 7, 0, 0]);
}

#[test]
fn an_advisor_and_a_compaction_within_a_request_are_billed_too() {
    let home = empty_home();
    let own = json!({ "type": "message", "input_tokens": 2000, "output_tokens": 200 });
    let advisor = json!({ "type": "advisor_message", "model": "claude-opus-4-7", "input_tokens": 200_000, "output_tokens": 8000 });
    let compaction = json!({ "type": "compaction", "input_tokens": 100_000, "output_tokens": 1000 });
    for (further, dollars) in [(compaction, 0.324), (advisor, 1.209)] {
        let usage = json!({ "input_tokens": 2000, "output_tokens": 200, "iterations": [own, further] });
        let line = reply_of("claude-sonnet-4-6", usage);
        transcript(&home, "a", &[line.clone(), line]);
        assert_eq!(totals(&home)["cost_usd"], dollars);
    }
    let models = run_json(&home, "activity")["models"].take();
    let row = |index: usize| json!(["model", "cost_usd", "replies"].map(|key| &models[index][key]));
    assert_eq!(
        [row(0), row(1)],
        [json!(["claude-opus-4-7", 1.2, 0]), json!(["claude-sonnet-4-6", 0.009, 1])]
    );
    assert_eq!(run_json(&home, "monitor session a")["context_tokens"], 2000);
}

fn at(time: &str, mut line: Value) -> Value {
    line["timestamp"] = json!(format!("2026-06-{time}Z"));
    line
}

#[test]
fn a_relay_s_one_message_id_is_a_reply_in_each_session_but_not_in_a_fork() {
    for request_ids in [[None; 3], ["req_1", "req_2", "req_3"].map(Some)] {
        let home = empty_home();
        for (day, request_id) in ["01", "02", "03"].into_iter().zip(request_ids) {
            let block = |second: &str| {
                let mut line = at(&format!("{day}T12:00:{second}"), reply("msg_relay", 10, says("hi")));
                line["requestId"] = json!(request_id);
                line
            };
            let lines = [block("01"), block("02")];
            transcript(&home, day, &lines);
            transcript(&home, &format!("fork-of-{day}"), &lines);
        }
        let totals = &run_json(&home, "activity")["totals"];
        assert_eq!([&totals["replies"], &totals["output_tokens"]], [3, 30]);
    }
}

#[test]
fn a_relay_s_one_message_id_is_a_reply_for_each_request_of_a_session() {
    let home = empty_home();
    let call = |id: &str| json!({ "type": "tool_use", "id": id, "name": "Bash" });
    let result = json!({ "type": "user", "message": { "content": [{ "type": "tool_result" }] } });
    let block = |input: u64, block: Value| {
        let mut line = reply("chatcmpl", 10, block);
        line["message"]["usage"]["input_tokens"] = json!(input);
        line
    };
    let lines = [
        prompt("one"),
        // A reply with two parallel calls, the first of which ends before the second is written.
        block(100, says("I will look.")),
        block(100, call("call_0")),
        result.clone(),
        block(100, call("call_1")),
        result.clone(),
        block(200, call("call_0")),
        result,
        block(300, says("Done.")),
        prompt("two"),
        block(300, says("Done again.")),
    ];
    let timed = lines.into_iter().zip(10..).map(|(line, second)| at(&format!("01T12:00:{second}"), line));
    transcript(&home, "a", &timed.collect::<Vec<_>>());
    let totals = totals(&home);
    assert_eq!(["replies", "input_tokens", "tool_calls"].map(|key| &totals[key]), [4, 900, 3]);
}

#[test]
fn a_reply_of_anthropic_s_api_counts_once_under_any_request_id_and_time() {
    let home = empty_home();
    for (name, request_id, time) in
        [("a", "req_1", "01T12:00:00"), ("a/subagents/agent-b", "req_2", "02T12:00:00")]
    {
        let mut line = at(time, reply("msg_01d1aZDorSIGxeXsQOnMzK8V", 10, says("hi")));
        line["requestId"] = json!(request_id);
        transcript(&home, name, &[line]);
    }
    assert_eq!(totals(&home)["output_tokens"], 10);
}
