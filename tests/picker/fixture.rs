//! Small histories, and ways to read the picker's screen.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use claude_status::agent::claude::history::project_name;
use serde_json::{Value, json};
use support::{Client, Home, Pane, Terminal, stdout_of, wait_for, wait_for_eq};

/// Writes a conversation in `~/FOLDER`. It is `number` hours old, and has that many prompts, each with a reply.
pub fn conversation(home: &Home, folder: &str, number: u64, title: &str) -> PathBuf {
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
pub fn shop() -> Home {
    let home = Home::new();
    conversation(&home, "shop", 1, "Fix the login form");
    conversation(&home, "shop", 2, "Speed up checkout");
    conversation(&home, "shop", 3, "Add refunds");
    conversation(&home, "blog", 4, "Write the feed");
    home
}

pub const SHOP: [&str; 3] = ["Fix the login form", "Speed up checkout", "Add refunds"];

/// Runs `pick` in `~/shop`, outside tmux.
pub fn pick(home: &Home, width: u16, arguments: &str) -> Client {
    run_in_terminal(home, width, &format!("pick {arguments}"))
}

pub fn run_in_terminal(home: &Home, width: u16, arguments: &str) -> Client {
    let terminal = Client::shell(home, Terminal::sized(width, 24));
    terminal.enter(&format!("cd ~/shop; clear; claude-sessions {arguments}; echo exit=$?"));
    terminal
}

/// The lines between the columns' titles and the preview.
pub fn rows(screen: &str) -> Vec<&str> {
    let lines = screen.lines().skip_while(|line| !line.contains("NAME")).skip(1);
    lines.take_while(|line| !line.is_empty() && !line.starts_with("──")).collect()
}

#[track_caller]
pub fn wait_for_rows(pane: &Pane, expected: &[&str]) -> String {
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
pub fn wait_for_cursor(pane: &Pane, text: &str) -> String {
    let is_on_it =
        |screen: &String| rows(screen).iter().any(|row| row.starts_with('>') && row.contains(text));
    wait_for(&format!("the cursor on {text:?}"), || pane.screen(), is_on_it)
}

#[track_caller]
pub fn wait_for_query(pane: &Pane, query: &str) {
    wait_for_eq(
        "the search line",
        || pane.screen().lines().nth(1).unwrap_or("").to_owned(),
        format!("> {query}"),
    );
}

pub fn append(transcript: &Path, lines: &[Value]) {
    let mut file = File::options().append(true).open(transcript).unwrap();
    lines.iter().for_each(|line| writeln!(file, "{line}").unwrap());
}

/// Runs `claude-sessions` in `~/FOLDER`, and reads the array that it prints.
#[track_caller]
pub fn run_json(home: &Home, folder: &str, arguments: &[&str]) -> Vec<Value> {
    let mut command = home.command("claude-sessions");
    serde_json::from_str(&stdout_of(command.args(arguments).current_dir(home.path(folder)))).unwrap()
}

/// The number that [`conversation`] was given.
pub fn number_of(row: &Value) -> u64 {
    row["id"].as_str().unwrap()[..8].parse().unwrap()
}
