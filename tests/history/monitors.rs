//! What the monitors print.

use serde_json::{Value, json};

use crate::fixture::*;

#[test]
fn session_figures_match_the_sample() {
    let session = run_json(&sample_home(), "monitor session 1111");
    assert_eq!(tokens(&session["totals"]), [42, 885, 94_250, 19_490]);
    assert_eq!(session["tools"], json!({ "Bash": 1, "TaskCreate": 3, "TaskUpdate": 5, "Write": 1 }));
    assert_eq!(session["stop_reasons"], json!({ "end_turn": 1, "tool_use": 5 }));
    assert_eq!(["id", "model", "branch"].map(|key| &session[key]), [HEALTH, "claude-opus-5-6", "main"]);
}

#[test]
fn session_cost_is_claude_code_s_own_as_far_as_that_goes() {
    let home = sample_home();
    let cost = |id| run_json(&home, &format!("monitor session {id}"))["totals"]["cost_usd"].take();
    assert_eq!(cost("2222"), 0.0901, "its subagent is not added twice");
    assert_eq!(cost("3333"), 0.061676, "titles and compaction are included");
    let path = ".claude/projects/-home-user-code-my-parser-v2/33333333-3333-4333-8333-333333333333.jsonl";
    append(&home.path(path), &jsonl(&[reply("later", 1000, says("resumed"))]));
    assert_eq!(cost("3333"), 0.08168);
}

#[test]
fn threading_and_side_chains_come_on_request() {
    let home = sample_home();
    let threaded = run(&home, "monitor session 1111 --show threading");
    assert_shows(&threaded, &["│ ▸ TaskCreate Write the route\n06:39:49 │   ↳ Task #1 created"]);
    assert_hides(&run(&home, "monitor session 2222"), &["Looking."]);
    assert_shows(&run(&home, "monitor session 2222 --show sidechains"), &["[af990f] ● Looking."]);
}

#[test]
fn a_target_is_an_id_prefix_a_file_or_a_project() {
    let home = empty_home();
    let file = transcript(&home, "abc1", &[prompt("first")]);
    home.write(".claude/projects/-other/abc2.jsonl", jsonl(&[prompt("second")]));
    for target in ["abc1", file.to_str().unwrap(), "--project /code/app"] {
        assert_eq!(run_json(&home, &format!("monitor session {target}"))["id"], "abc1");
    }
    assert_shows(&complaint(&home, "monitor session abc"), &["abc1", "abc2"]);
    assert_shows(&complaint(&home, "monitor session nope"), &["no session is called \"nope\""]);
    assert_shows(&run(&home, "monitor session"), &["No conversation yet"]);
}

#[test]
fn a_transcript_cannot_send_escape_sequences() {
    let home = empty_home();
    let evil = "a\x1b]0;title\x07b\u{9b}2J\x1b[31mred\r";
    let mut call =
        reply("m", 1, json!({ "type": "tool_use", "id": evil, "name": evil, "input": { "command": evil } }));
    (call["gitBranch"], call["message"]["model"], call["cwd"]) = (json!(evil), json!(evil), json!(evil));
    let lines = [call, json!({ "type": "ai-title", "aiTitle": evil }), prompt(evil)];
    transcript(&home, "s", &lines);
    transcript(&home, "s/subagents/agent-a", &lines);
    home.write(
        ".claude/tasks/s/1.json",
        json!({ "subject": evil, "owner": evil, "metadata": { evil: evil } }).to_string(),
    );
    for line in
        ["monitor session s --preset debug", "monitor agents s", "monitor tasks s --preset debug", "activity"]
    {
        for text in [run(&home, line), run(&home, &format!("{line} --json"))] {
            assert_shows(&text, &["title"]);
            assert!(!text.contains(|letter: char| letter.is_control() && letter != '\n'), "{line}: {text:?}");
        }
    }
}

#[test]
fn the_stream_has_short_paths_and_neither_json_nor_boilerplate() {
    let home = sample_home();
    let sample = run(&home, "monitor session 1111");
    assert_shows(&sample, &["closed  Add health endpoint", "▸ Write health.py", "▸ TaskUpdate #1 completed"]);
    assert_hides(&sample, &["{", "shop-api/", "successfully", "Updated task"]);

    let call = |id: &str, name: &str, input: Value| {
        reply(id, 1, json!({ "type": "tool_use", "id": id, "name": name, "input": input }))
    };
    let result = |id: &str, text: &str, failed: bool| {
        let block = json!({ "type": "tool_result", "tool_use_id": id, "content": text, "is_error": failed });
        json!({ "type": "user", "message": { "content": [block] } })
    };
    let deep = format!("/code/app/{}main.rs", "folder/".repeat(30));
    let lines = [
        prompt("see <pasted_content id=\"1\">this</pasted_content id=\"1\">"),
        call("a", "Read", json!({ "file_path": deep })),
        result("a", "1\tfn main() {\n2\t}\n\n<system-reminder>Mind this.</system-reminder>", false),
        call("b", "mcp__issues__list", json!({ "repo": "shop", "labels": ["bug", "ui"] })),
        result("b", r#"[{"number":7,"state":"open"}]"#, false),
        call("d", "Bash", json!({ "command": format!("wc -l {deep} | sort") })),
        call("c", "AskUserQuestion", json!({ "questions": [{ "question": "Which one?", "options": [] }] })),
        result("c", "<tool_use_error>Bad input</tool_use_error>", true),
        json!({ "type": "assistant", "isApiErrorMessage": true, "message": { "content": r#"API Error: 529 {"error":{"message":"Overloaded"}}"# } }),
    ];
    transcript(&home, "s", &lines);
    let text = run(&home, "monitor session s");
    let expected = [
        "❯ see this",
        "▸ Read …/folder/",
        "folder/main.rs",
        "↳ 2 lines",
        "folder/main.rs | sort",
        "labels: bug, ui · repo: shop",
        "↳ number: 7 · state: open",
        "AskUserQuestion Which one?",
        "✗ Bad input",
        "! API Error: 529 Overloaded",
    ];
    assert_shows(&text, &expected);
    assert_hides(&text, &["{", "<s", "<t", "<p"]);
}

#[test]
fn agents_show_what_they_did() {
    let home = sample_home();
    let expected = ["✓ done    List source files", "opus-5-6", "3s", "Bash 1", "There are two files"];
    assert_shows(&run(&home, "monitor agents 2222"), &expected);
    assert_eq!(run_json(&home, "monitor agents 2222")["totals"]["output_tokens"], 100);
    assert_shows(&run(&home, "monitor agents 1111"), &["No subagents yet"]);
}

#[test]
fn tasks_show_their_tree_criteria_and_metadata() {
    let home = sample_home();
    let tree = "✓ #1 Write the route [1/2 50%] @main\n└ ◐ #2 Test the route (Testing the route)\n  └ ○ #3 Update the docs";
    assert_shows(&run(&home, "monitor tasks 1111"), &["1/3 33%", tree, "(blocked by #2)"]);
    for options in ["", " --preset verbose", " --preset debug", " --show table"] {
        assert_eq!(run(&home, &format!("monitor tasks 1111{options}")).matches("Update the docs").count(), 1);
    }
    assert_shows(&run(&home, "monitor tasks 2222"), &["CLAUDE_CODE_ENABLE_TODO_TOOLS=1"]);

    let metadata = json!({ "acceptance_criteria": ["plain"], "work_log": [{ "action": "began", "timestamp": "noon" }], "size": 3 });
    home.write(
        ".claude/tasks/team/1.json",
        json!({ "id": 1, "subject": "Shared", "metadata": metadata }).to_string(),
    );
    home.write(".claude/tasks/team/2.json", "{\"id\":");
    for target in ["--list team", "team"] {
        let text = run(&home, &format!("monitor tasks {target} --preset verbose"));
        assert_shows(
            &text,
            &["1 unreadable", "#1 Shared [0/1 0%]", "[ ] plain", "log: noon  began", "size: 3"],
        );
    }
}

#[test]
fn a_session_of_another_account_shows_its_own_tasks() {
    let home = sample_home();
    std::fs::rename(home.path(".claude"), home.path("work")).unwrap();
    home.write(".config/claude-status/config.toml", "[accounts]\nwork = '~/work'\n");
    assert_shows(&run(&home, "monitor tasks 1111"), &["1/3 33%"]);
}

#[test]
fn every_task_is_in_the_tree_once_whatever_its_cycles() {
    let home = empty_home();
    for seed in 0..20 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut links = || (0..rng.u8(..3)).map(|_| rng.u8(..14).to_string()).collect::<Value>();
        for id in 0..12 {
            let task = json!({ "id": id.to_string(), "subject": format!("<{id}>"), "blocks": links(), "blockedBy": links() });
            home.write(format!(".claude/tasks/knot/{id}.json"), task.to_string());
        }
        let tree = run(&home, "monitor tasks --list knot --preset minimal");
        assert!((0..12).all(|id| tree.matches(&format!("<{id}>")).count() == 1), "seed {seed}:\n{tree}");
    }
}
