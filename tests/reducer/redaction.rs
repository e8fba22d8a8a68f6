//! A trace can go into a bug report, because it holds nothing that was said.

use claude_status::agent::claude::Adapter;
use claude_status::agent::claude::history::Line;
use claude_status::agent::claude::hook::Payload;
use claude_status::agent::{Conversation, Feed};
use claude_status::state::{Clock, Moment};
use serde_json::json;

#[test]
fn no_text_or_path_reaches_a_trace() {
    let (mut adapter, mut conversation) = (Adapter::default(), Conversation::default());
    let mut feed = Feed::new(Moment(0), Clock::default(), true);
    let input = json!({"command": "secret", "name": "secret", "source": "secret", "reason": "secret", "to": "secret", "id": "secret"});
    for event in ["UserPromptSubmit", "PermissionRequest", "Stop", "Notification", "Elicitation"] {
        let hook = json!({
            "hook_event_name": event, "prompt": "secret", "cwd": "/secret", "tool_input": input, "message": "secret",
            "last_assistant_message": "secret", "notification_type": "idle_prompt",
            "background_tasks": [{"type": "shell", "command": "secret", "name": "secret"}],
        });
        adapter.take_hook(
            Payload::parse(hook.to_string().as_bytes(), feed.clock).unwrap(),
            &mut conversation,
            &mut feed,
        );
    }
    let status = json!({"status": "busy", "name": "secret", "cwd": "/secret"}).to_string();
    adapter.take_status(Some(status.as_bytes()), &mut conversation, &mut feed);
    let blocks = [
        ("user", json!("secret")),
        ("user", json!([{"type": "tool_result", "content": [{"type": "text", "text": "secret"}]}])),
        (
            "assistant",
            json!([{"type": "text", "text": "secret"}, {"type": "tool_use", "name": "mcp", "input": input}]),
        ),
    ];
    for (kind, content) in blocks {
        let line = json!({
            "type": kind, "timestamp": "2027-01-02T03:04:05.678Z", "message": {"content": content},
            "toolUseResult": input, "gitBranch": "secret",
        });
        Line::visit(line.to_string().as_bytes(), 0, |line| adapter.take_line(line, &mut feed));
    }
    let trace = feed.trace.unwrap();
    assert_eq!(trace.lines().count(), 9);
    assert!(!trace.contains("secret"), "{trace}");
}
