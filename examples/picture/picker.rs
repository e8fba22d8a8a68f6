//! The picker over a small project: real Claude Code sessions, three of them blocked, and some closed conversations.

use std::fs::File;
use std::time::{Duration, SystemTime};

use claude_status::agent::claude::history::project_name;
use serde_json::json;
use support::{Claude, Client, Home, Reply, Server, Terminal, stdout_of, wait_for};

/// Each has a name, a prompt, and the badge that the scripted reply leads to.
const LIVE: [(&str, &str, &str); 5] = [
    ("docs", "Document the refund endpoint", "done"),
    ("speed", "Speed up the checkout page", "running"),
    ("deploy", "Deploy the API to staging", "question"),
    ("login", "Fix the login form", "question"),
    ("cache", "Add a cache for the catalogue", "question"),
];
/// Each has a title, a branch, an age in hours, and a reply.
const CLOSED: [(&str, &str, u64, &str); 3] = [
    (
        "Retry failed webhooks",
        "webhooks",
        5,
        "A failed webhook is now retried five times, with a growing delay.",
    ),
    (
        "Why is the cart total off by a cent?",
        "main",
        50,
        "Tax was rounded for each item. A refund had the same bug.",
    ),
    (
        "Upgrade to Postgres 17",
        "postgres",
        150,
        "The migration passes. Only the refund report needed a new index.",
    ),
];

/// The screen, with its colour codes, after these keys.
pub fn capture(columns: u16, rows: u16, keys: &[&str]) -> String {
    let home = Home::new();
    let claude = Claude::scripted(&home, replies(&home)).with_plugin();
    stdout_of(home.command("git").args(["init", "-q", "-b", "main"]).current_dir(claude.project()));
    write_closed(&home, &claude);
    let server = Server::start(&home);
    for (name, prompt, badge) in LIVE {
        let pane = server.new_window(name);
        claude.start(&pane, &format!("--name {name}"));
        pane.submit(prompt);
        pane.wait_for_badge(badge);
    }
    let terminal = Client::shell(&home, Terminal::sized(columns, rows));
    terminal.enter("cd ~/project; clear; claude-sessions pick");
    terminal.wait_for_text("deploy");
    let settled = || {
        let look = || {
            let before = terminal.screen();
            std::thread::sleep(Duration::from_millis(700));
            before == terminal.screen()
        };
        wait_for("a screen that stands still", look, |is_still| *is_still);
    };
    settled();
    if !keys.is_empty() {
        terminal.keys(keys);
        settled();
    }
    terminal.styled_screen()
}

fn replies(home: &Home) -> Vec<Reply> {
    let options = [
        json!({ "label": "Redis", "description": "Shared by all servers" }),
        json!({ "label": "In memory", "description": "Nothing new to run" }),
    ];
    let question = json!({ "question": "Where should the cache live?", "header": "Cache", "multiSelect": false, "options": options });
    let file = json!({ "file_path": home.path("project/src/forms/login.ts"), "content": "export const attempts = 5;\n" });
    let command = json!({
        "command": "kubectl apply -f deploy/staging.yaml --namespace shop",
        "description": "Roll the new image out to staging",
    });
    vec![
        Reply::on("Document the refund").say("The refund endpoint is described in docs/api.md."),
        Reply::on("Speed up").say("I will profile the page first.").hold("never"),
        Reply::on("Add a cache").tool("toolu_1", "AskUserQuestion", json!({ "questions": [question] })),
        Reply::on("Fix the login").tool("toolu_2", "Write", file),
        Reply::on("Deploy the API").tool("toolu_3", "Bash", command),
    ]
}

fn write_closed(home: &Home, claude: &Claude) {
    let cwd = claude.project();
    for (title, branch, hours, reply) in CLOSED {
        let line = |kind, text| json!({ "type": kind, "uuid": kind, "cwd": cwd, "gitBranch": branch, "message": { "content": text } });
        let name = format!(
            ".claude/projects/{}/{:08x}-0000-4000-8000-000000000000.jsonl",
            project_name(&cwd),
            hours * 0x1a2b3c5
        );
        let path = home.write(name, format!("{}\n{}\n", line("user", title), line("assistant", reply)));
        let written = SystemTime::now() - Duration::from_secs(hours * 3600);
        File::open(path).and_then(|file| file.set_modified(written)).expect("the file was just written");
    }
}
