//! Monitors beside the real Claude Code.

use serde_json::json;
use support::{Claude, Home, Pane, Reply, Server};

use crate::fixture::*;

fn monitor_beside(pane: &Pane, line: &str) -> Pane {
    let beside = pane.split();
    beside.enter(&format!("claude-sessions monitor {line}"));
    beside
}

fn follows_across_clear(home: &Home, claude: &Claude) {
    let server = Server::start(home);
    let pane = server.pane("%0");
    let monitor = monitor_beside(&pane, "session");
    monitor.wait_for_text("No conversation yet");
    claude.start(&pane, "--name mine");
    monitor.wait_for_text("No prompt yet");
    pane.submit("first question");
    monitor.wait_for_text("● Nothing more.");

    let by_name = server.new_window("elsewhere");
    by_name.enter("claude-sessions monitor session mine");
    by_name.wait_for_text("first question");
    let other = server.new_window("other");
    claude.start(&other, "");

    pane.submit("/clear");
    monitor.wait_until_gone("first question");
    pane.submit("second question");
    other.submit("not this one");
    other.wait_for_text("Nothing more.");
    for monitor in [monitor, by_name] {
        assert_hides(&monitor.wait_for_text("second question"), &["first question", "not this one"]);
    }
}

#[test]
fn a_monitor_follows_the_claude_beside_it_across_clear() {
    let home = Home::new();
    follows_across_clear(&home, &Claude::scripted(&home, []).with_plugin());
}

#[test]
fn it_does_so_without_the_plugin_too() {
    let home = Home::new();
    follows_across_clear(&home, &Claude::scripted(&home, []));
}

/// Has Claude create and complete a task, after which the monitor must show all of `expected`.
fn finish_a_task(variables: &str, expected: &[&str]) {
    let home = Home::new();
    let replies = [
        Reply::on("make a list").tool(
            "toolu_1",
            "TaskCreate",
            json!({ "subject": "Paint the shed", "description": "Red" }),
        ),
        Reply::on("toolu_1").bash("toolu_work", "job paint"),
        Reply::on("toolu_work").tool(
            "toolu_2",
            "TaskUpdate",
            json!({ "taskId": "1", "status": "completed" }),
        ),
    ];
    let claude = Claude::scripted(&home, replies).with_plugin();
    let server = Server::start(&home);
    let pane = server.pane("%0");
    let monitor = monitor_beside(&pane, "tasks");
    pane.enter(&format!("export CLAUDE_CODE_ENABLE_TODO_TOOLS=1 {variables}"));
    claude.start(&pane, "");
    pane.submit("make a list");
    monitor.wait_for_text("0/1 0%");
    // Claude Code deletes only a list that it has shown as open.
    pane.wait_for_text("Paint the shed");
    claude.release("paint");
    wait_for_all(&monitor, expected);
}

#[test]
fn tasks_stay_when_claude_deletes_them() {
    finish_a_task("", &["list removed", "1/1 100%", "Paint the shed"]);
}

#[test]
fn it_shows_the_named_task_list_that_claude_was_started_with() {
    finish_a_task("CLAUDE_CODE_TASK_LIST_ID='my list.v2_x'", &["1/1 100%", "Paint the shed"]);
}

#[test]
fn it_shows_a_subagent_at_work_and_each_hook_error_once() {
    let home = Home::new();
    let agent = json!({ "description": "Count the sheep", "prompt": "count them all", "subagent_type": "general-purpose" });
    let replies = [
        Reply::on("delegate").tool("toolu_1", "Agent", agent),
        Reply::on("count them all").bash("toolu_2", "job sheep"),
    ];
    let failing = |text: &str| json!([{ "hooks": [{ "type": "command", "command": format!("echo {text} >&2; exit 1") }] }]);
    let hooks = json!({ "hooks": { "UserPromptSubmit": failing("early"), "Stop": failing("late") } });
    let claude = Claude::scripted(&home, replies).with_plugin().with_settings(hooks);
    let server = Server::start(&home);
    let pane = server.pane("%0");
    claude.start(&pane, "");
    let (agents, session) = (
        monitor_beside(&pane, "agents"),
        monitor_beside(&pane, "session --preset minimal --show hook-errors"),
    );
    agents.wait_for_text("No subagents yet");
    pane.submit("delegate");
    wait_for_all(&agents, &["Bash job sheep", "◐ running Count the sheep"]);
    wait_for_all(&session, &["! Stop hook", "2 errors", "! UserPromptSubmit hook", "early", "late"]);
    let by_folder = server.new_window("elsewhere");
    by_folder.enter("claude-sessions monitor session ~/project");
    by_folder.wait_for_text("⏳ shells");
    claude.release("sheep");
    agents.wait_for_text("✓ done");
    by_folder.wait_until_gone("⏳ shells");
}
