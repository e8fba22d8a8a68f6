//! Hooks get lost, run twice and overtake each other, and files are read late.

use claude_status::state::Badge;
use fastrand::Rng;

use crate::trace::{self, Line, Trace};

fn on_damaged_copies(damage: impl Fn(&mut Trace, &mut Rng), check: impl Fn(&Trace)) {
    let mut random = Rng::with_seed(7);
    for original in trace::all() {
        for _ in 0..8 {
            let mut copy = original.clone();
            damage(&mut copy, &mut random);
            copy.lines.sort_by_key(|line| line.at);
            check(&copy);
        }
    }
}

fn is_event(line: &Line) -> bool {
    line.kind == "hook" && !line.is_hook("SessionEnd")
}

fn misses_nothing(trace: &Trace) {
    assert_eq!(trace.misses(), [""; 0]);
}

#[test]
fn repeated_hooks_change_nothing() {
    let repeat = |trace: &mut Trace, random: &mut Rng| {
        let again = trace
            .lines
            .iter()
            .filter(|line| is_event(line) && !line.is_hook("SessionStart") && random.bool());
        trace.lines.extend(again.map(|line| Line { at: line.at + 1, ..line.clone() }).collect::<Vec<_>>());
    };
    on_damaged_copies(repeat, misses_nothing);
}

/// Claude Code waits for most hooks, so what varies is how late the watcher reads the files.
#[test]
fn the_status_and_the_transcript_may_be_read_late() {
    let delay = |trace: &mut Trace, random: &mut Rng| {
        let (statuses, lines) = (random.i64(0..60), random.i64(0..120));
        for line in &mut trace.lines {
            match line.kind.as_str() {
                "status" => line.at += statuses,
                "line" | "durable" | "subagent" => line.at += lines,
                _ => {}
            }
        }
    };
    on_damaged_copies(delay, misses_nothing);
}

#[test]
fn no_loss_or_order_of_hooks_leaves_an_idle_claude_looking_busy() {
    let scramble = |trace: &mut Trace, random: &mut Rng| {
        trace.lines.retain(|line| !is_event(line) || random.u8(..4) > 0);
        for line in trace.lines.iter_mut().filter(|line| is_event(line)) {
            line.at += random.i64(0..3_000);
        }
    };
    on_damaged_copies(scramble, |copy| {
        let last_status = copy.lines.iter().rfind(|line| line.kind == "status");
        if last_status.is_some_and(|line| line.rest.contains(r#""status":"idle""#)) {
            let badge = copy.badges().last().unwrap().1;
            assert!(
                matches!(badge, None | Some(Badge::Done | Badge::Error | Badge::Loop)),
                "{badge:?} {copy:#?}"
            );
        }
    });
}
