//! Sends of every kind under hard conditions. `examples/mixed_soak.rs` runs the long form.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::Value;
use support::{Claude, Home, Reply};

use crate::rig::{Ran, Rig};

/// As wide as the narrow panes.
const NAME: &str = "a-name-that-is-as-wide-as-a-narrow-pane-";
const SOURCE: &str = concat!(
    include_str!("typing.rs"),
    include_str!("outcomes.rs"),
    include_str!("pi.rs"),
    include_str!("answering.rs"),
    include_str!("reporting.rs")
);
const PANE_SIZES: [(u32, u32); 5] = [(80, 24), (40, 24), (160, 45), (30, 14), (80, 24)];
const INVISIBLE: [&str; 6] = ["\u{202e}", "\u{202c}", "\u{200b}", "\u{2066}", "\u{200e}", "\u{feff}"];
/// How far past its timeout a send may return, on a busy machine.
const OVERRUN: Duration = Duration::from_secs(3);

#[derive(Debug, Default)]
pub struct Tally {
    pub sends: usize,
    pub stalls: usize,
    pub timed_out_sent: usize,
    pub timed_out_unsent: usize,
    pub longest_overrun: Duration,
}

/// Panics unless every prompt reaches the model whole and once, every send prints the answer to its own prompt, and
/// every send that times out says truly whether it was sent. Like a script, it sends again only what was not.
pub fn run(version: Option<&str>, numbers: Range<usize>) -> Tally {
    let arrivals = Arc::new(Mutex::new(HashMap::<usize, Vec<String>>::new()));
    let home = Home::new();
    let claude = Claude::answering(&home, {
        let arrivals = arrivals.clone();
        move |request| {
            let number = |text: &str| text.strip_prefix("Case ")?.split_once(':')?.0.parse::<usize>().ok();
            let prompts: Vec<_> =
                request.texts().into_iter().filter_map(|it| Some((number(it)?, it))).collect();
            for (number, text) in &prompts {
                arrivals.lock().unwrap().entry(*number).or_default().push(text.trim_end().into());
            }
            Reply::text(&format!("Answer to {:?}", prompts.iter().map(|it| it.0).collect::<Vec<_>>()))
        }
    });
    let rig = Rig::around(home, version.into_iter().fold(claude, Claude::with_version));
    let pane = rig.start(NAME);
    let mut tally = Tally::default();
    for number in numbers.clone() {
        let mut random = Rng::with_seed(number as u64);
        if number % 10 == 0 {
            rig.run(&["send", NAME, "--command", "/clear"]).text();
        }
        if number % 3 == 0 {
            let (columns, rows) = PANE_SIZES[number / 3 % PANE_SIZES.len()];
            rig.resize(&pane, columns, rows);
        }
        let report = send(&rig, &prompt(number), number, &mut random, &mut tally);
        assert_eq!(report["answer"], format!("Answer to [{number}]"), "{report}");
        tally.sends += 1;
    }
    for number in numbers {
        let expected = INVISIBLE.iter().fold(prompt(number), |text, invisible| text.replace(invisible, ""));
        assert!(
            arrivals.lock().unwrap()[&number] == [expected.trim_end()],
            "prompt {number} was changed or doubled"
        );
    }
    tally
}

/// One send in eleven meets a stalled tmux, and half of those have a timeout that ends during the stall.
fn send(rig: &Rig, prompt: &str, number: usize, random: &mut Rng, tally: &mut Tally) -> Value {
    let start = |timeout: u64| {
        rig.spawn(&["send", NAME, "-", "--wait", "--json", &format!("--timeout={timeout}")], prompt)
    };
    if number % 11 != 10 {
        return Ran::from(start(120)).json(0);
    }
    tally.stalls += 1;
    let is_hurried = number % 22 == 10;
    let started = Instant::now();
    let sender = start(if is_hurried { 1 } else { 120 });
    thread::sleep(Duration::from_millis(random.u64(..160)));
    let stall = rig.stall_tmux();
    if !is_hurried {
        thread::sleep(Duration::from_millis(random.choice([500, 2_000, 5_500]).unwrap()));
        drop(stall);
        return Ran::from(sender).json(0);
    }
    let ran = Ran::from(sender);
    let overrun = started.elapsed().saturating_sub(Duration::from_secs(1));
    drop(stall);
    assert!(overrun < OVERRUN, "send {number} returned {overrun:?} after its timeout");
    tally.longest_overrun = tally.longest_overrun.max(overrun);
    if ran.code == 0 {
        ran.json(0)
    } else if ran.json(124)["sent"] == true {
        tally.timed_out_sent += 1;
        rig.run(&["wait", NAME, "--json", "--timeout=120"]).json(0)
    } else {
        tally.timed_out_unsent += 1;
        Ran::from(start(120)).json(0)
    }
}

fn prompt(number: usize) -> String {
    let mut random = Rng::with_seed(number as u64);
    let source = |random: &mut Rng, length: usize| -> String {
        SOURCE.chars().cycle().skip(random.usize(..SOURCE.len())).take(length).collect()
    };
    let body = match number % 12 {
        0 => source(&mut random, 30_000),
        1 | 7 => source(&mut random, 2_500),
        2 | 8 => {
            (0..8).map(|_| format!("word{}", random.choice(INVISIBLE).unwrap())).collect::<String>() + " end"
        }
        3 => "the same line\n".repeat(random.usize(2..300)),
        4 => "x".repeat(random.usize(700..5_000)),
        5 => "日本語の文。naïve 👨‍👩‍👧 ".repeat(random.usize(1..120)),
        6 => format!("{}a\u{202e}b\u{202c} c", source(&mut random, 900)),
        9 => "ends in \\".into(),
        10 => source(&mut random, 200),
        _ => "short".into(),
    };
    format!("Case {number}: {body}")
}
