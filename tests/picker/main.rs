//! The picker, by keys and screen in a real tmux.

mod archive;
mod browse;
mod sessions;
mod text;

use std::fs::File;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use claude_status::agent::claude::history::project_name;
use serde_json::json;
use support::{Client, Home, Pane, Terminal, wait_for, wait_for_eq};

/// Writes a conversation in `~/FOLDER`. It is `number` hours old, and has that many prompts, each with a reply.
fn conversation(home: &Home, folder: &str, number: u64, title: &str) -> PathBuf {
    let cwd = home.folder(folder);
    let mut lines = Vec::new();
    for turn in 0..number {
        let reply = json!({ "id": format!("m{turn}"), "content": [{ "type": "text", "text": format!("Answer {number}.{turn}") }] });
        lines.push(json!({ "type": "user", "uuid": format!("u{turn}"), "cwd": cwd, "message": { "content": "Go on" } }));
        lines.push(json!({ "type": "assistant", "cwd": cwd, "message": reply }));
    }
    lines.push(json!({ "type": "ai-title", "aiTitle": title }));
    let name =
        format!(".claude/projects/{}/{number:08}-0000-4000-8000-000000000000.jsonl", project_name(&cwd));
    let path = home.write(name, lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    let written = SystemTime::now() - Duration::from_secs(number * 3600 + 60);
    File::open(&path).unwrap().set_modified(written).unwrap();
    path
}

/// Three conversations in `~/shop`, and one in `~/blog`.
fn shop() -> Home {
    let home = Home::new();
    conversation(&home, "shop", 1, "Fix the login form");
    conversation(&home, "shop", 2, "Speed up checkout");
    conversation(&home, "shop", 3, "Add refunds");
    conversation(&home, "blog", 4, "Write the feed");
    home
}

const SHOP: [&str; 3] = ["Fix the login form", "Speed up checkout", "Add refunds"];

/// Runs `pick` in `~/shop`, outside tmux.
fn pick(home: &Home, width: u16, arguments: &str) -> Client {
    let terminal = Client::shell(home, Terminal::sized(width, 24));
    terminal.enter(&format!("cd ~/shop; clear; claude-sessions pick {arguments}; echo exit=$?"));
    terminal
}

/// The lines between the columns' titles and the preview.
fn rows(screen: &str) -> Vec<&str> {
    let lines = screen.lines().skip_while(|line| !line.contains("TITLE")).skip(1);
    lines.take_while(|line| !line.is_empty() && !line.starts_with("──")).collect()
}

#[track_caller]
fn wait_for_rows(pane: &Pane, expected: &[&str]) -> String {
    wait_for(
        &format!("the rows {expected:?}"),
        || pane.screen(),
        |screen| {
            let rows = rows(screen);
            rows.len() == expected.len() && rows.iter().zip(expected).all(|(row, text)| row.contains(text))
        },
    )
}

#[track_caller]
fn wait_for_cursor(pane: &Pane, text: &str) -> String {
    let is_on_it =
        |screen: &String| rows(screen).iter().any(|row| row.starts_with('>') && row.contains(text));
    wait_for(&format!("the cursor on {text:?}"), || pane.screen(), is_on_it)
}

#[track_caller]
fn wait_for_query(pane: &Pane, query: &str) {
    wait_for_eq(
        "the search line",
        || pane.screen().lines().nth(1).unwrap_or("").to_owned(),
        format!("> {query}"),
    );
}
