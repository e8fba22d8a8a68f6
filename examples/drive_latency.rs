//! Times `steer`, `interrupt`, `events`, `wait` and `answer` in the real Claude Code, on small and large inputs.
//!
//! `cargo build --release && cargo run --release --example drive_latency`

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/drive/rig.rs"]
mod rig;

use std::fs::{self, File};
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rig::{Ran, Rig};
use support::{Claude, Home, Reply};

const RUNS: usize = 5;
const LARGE_TRANSCRIPT: usize = 200 << 20;

fn main() {
    let home = Home::new();
    let calls = AtomicUsize::new(0);
    let claude = Claude::answering(&home, move |request| {
        let id = format!("toolu_{}", calls.fetch_add(1, Ordering::Relaxed));
        match request.texts().iter().rev().find_map(|text| text.trim().strip_prefix("do ")) {
            Some("ask") => Reply::default().bash(&id, "touch a"),
            Some("ask more") => {
                Reply::default().bash(&id, &format!("touch a\n{}", "echo a line\n".repeat(500)))
            }
            Some("hold") => Reply::text("Thinking.").hold("never"),
            _ => Reply::text("Done."),
        }
    });
    let rig = Rig::around(home, claude);
    rig.start("w");
    let time = |label: &str, prepare: &dyn Fn(), arguments: &[&str], stdin: &str| {
        let once = |_| {
            prepare();
            let start = Instant::now();
            Ran::from(rig.spawn(arguments, stdin)).text();
            start.elapsed()
        };
        let mut times: Vec<Duration> = (0..RUNS).map(once).collect();
        times.sort();
        println!("{label:44} median {:8.1?}  least {:8.1?}", times[RUNS / 2], times[0]);
    };
    let start_turn = |prompt: &'static str| {
        let rig = &rig;
        move || {
            rig.run(&["interrupt", "w"]).text();
            rig.run(&["send", "w", prompt]).text();
            rig.run(&["wait", "w", "--timeout=1"]);
        }
    };
    let long_text = "one of many words ".repeat(1_700);

    time("interrupt", &start_turn("do hold"), &["interrupt", "w"], "");
    time("steer, 5 bytes", &start_turn("do hold"), &["steer", "w", "-"], "hurry");
    time("steer, 30 KB", &start_turn("do hold"), &["steer", "w", "-"], &long_text);
    time("answer yes", &start_turn("do ask"), &["answer", "w", "yes"], "");
    time("answer yes, to a command of 500 lines", &start_turn("do ask more"), &["answer", "w", "yes"], "");
    time("answer with 5 bytes", &start_turn("do ask"), &["answer", "w", "-"], "never");
    time("answer with 30 KB", &start_turn("do ask"), &["answer", "w", "-"], &long_text);
    rig.run(&["send", "w", "--command", "/clear"]).text();

    rig.ask("first");
    let path = rig.run(&["ls", "--json"]).json(0)[0]["transcript"].as_str().unwrap().to_owned();
    let measure_reading = |size: &str| {
        time(&format!("send --wait, {size}"), &|| (), &["send", "w", "--wait", "again"], "");
        time(&format!("wait, {size}"), &|| (), &["wait", "w"], "");
        time(&format!("events, {size}"), &|| (), &["events", "w"], "");
    };
    measure_reading("short transcript");
    let turns = fs::read(&path).unwrap();
    let mut transcript = File::options().append(true).open(&path).unwrap();
    for _ in 0..LARGE_TRANSCRIPT / turns.len() {
        transcript.write_all(&turns).unwrap();
    }
    measure_reading("transcript of 200 MB");

    let result = serde_json::json!({ "type": "user", "message": { "content": [
        { "type": "tool_result", "tool_use_id": "1", "content": "a line of output\n".repeat(600) }] } });
    transcript.write_all(format!("{result}\n").repeat(10_000).as_bytes()).unwrap();
    time("events, a job of 10,000 results and 100 MB", &|| (), &["events", "w"], "");
}
