//! Many sends to several sessions at once. `examples/send_soak.rs` runs the long form.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use claude_status::agent::claude::history::project_name;
use support::{Claude, Home, Reply, wait_for};

use crate::rig::{Ran, Rig};

const SIZES: [usize; 12] = [1, 30, 799, 100_000, 12, 801, 200, 3_000, 60, 20_000, 400, 8];
const WORDS: [&str; 14] = [
    "alpha ",
    "日本語",
    "😀",
    "👨‍👩‍👧",
    "naïve ",
    "$HOME ",
    "#{pane_id}",
    "`x`; ",
    "\\",
    "'q' \"r\" ",
    "[I",
    "  ",
    "a.png ",
    "0123456789",
];

/// When a send was started, when the model answered it, when the turn ended, and when the command returned.
pub type Times = [SystemTime; 4];

/// Each session gets its first prompt straight after `new -d`. Panics unless every prompt reaches the model once,
/// byte for byte, and every send prints the answer to its own prompt.
pub fn run(sessions: usize, sends: usize) -> Vec<Times> {
    let prompts: Arc<Vec<String>> = Arc::new((0..sends).map(prompt).collect());
    let arrivals = Arc::new(Mutex::new(HashMap::<usize, Vec<SystemTime>>::new()));
    let home = Home::new();
    let claude = Claude::answering(&home, {
        let (prompts, arrivals) = (prompts.clone(), arrivals.clone());
        move |request| {
            let number = |text: &str| prompts.iter().position(|prompt| prompt == text.trim_end());
            let numbers: Vec<usize> = request.texts().into_iter().filter_map(number).collect();
            for number in &numbers {
                arrivals.lock().unwrap().entry(*number).or_default().push(SystemTime::now());
            }
            Reply::text(&format!("Answer to {numbers:?}"))
        }
    });
    let rig = Rig::around(home, claude);
    let drive = |session: usize| {
        let name = format!("s{session}");
        let id = rig.run(&["new", "-d", "--name", &name]).text();
        let send = |number: usize| {
            let started = SystemTime::now();
            let ran =
                Ran::from(rig.spawn(&["send", &name, "-", "--wait", "--timeout=120"], &prompts[number]));
            let returned = SystemTime::now();
            assert_eq!(ran.text(), format!("Answer to [{number}]"));
            [started, arrivals.lock().unwrap()[&number][0], returned]
        };
        let share = sends.div_ceil(sessions);
        let sent: Vec<_> = (session * share..sends.min((session + 1) * share)).map(send).collect();
        let ends = wait_for("each turn's end", || turn_ends(&rig, &id), |ends| ends.len() == sent.len());
        let join = |([started, answered, returned], ended): ([_; 3], _)| [started, answered, ended, returned];
        sent.into_iter().zip(ends).map(join).collect::<Vec<_>>()
    };
    let times = thread::scope(|scope| {
        let threads: Vec<_> = (0..sessions).map(|session| scope.spawn(move || drive(session))).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    assert!(arrivals.lock().unwrap().values().all(|times| times.len() == 1), "a prompt arrived twice");
    times
}

/// By Claude Code's own account.
fn turn_ends(rig: &Rig, id: &str) -> Vec<SystemTime> {
    let project = rig.claude.config_dir().join("projects").join(project_name(&rig.claude.project()));
    let transcript = fs::read_to_string(project.join(format!("{id}.jsonl"))).unwrap();
    let time = |line: &str| {
        let line: serde_json::Value = serde_json::from_str(line).ok()?;
        let time: jiff::Timestamp = line["timestamp"].as_str()?.parse().ok()?;
        Some(SystemTime::UNIX_EPOCH + Duration::from_millis(time.as_millisecond() as u64))
    };
    transcript.lines().filter(|line| line.contains(r#""subtype":"turn_duration""#)).filter_map(time).collect()
}

/// Distinct for the first 300 numbers.
fn prompt(number: usize) -> String {
    let size = SIZES[number % SIZES.len()];
    if size == 1 {
        return char::from(b'a' + (number / SIZES.len()) as u8).into();
    }
    let mut random = fastrand::Rng::with_seed(number as u64);
    let mut text = format!("n{number} ");
    while text.len() < size {
        text += if random.u8(..16) == 0 { "\n" } else { random.choice(WORDS).unwrap() };
    }
    text.trim_end().into()
}
