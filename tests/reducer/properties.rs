//! Hooks get lost, run twice and overtake each other.

use claude_status::agent::claude::hook::Meaning;
use claude_status::state::{Activity, Badge, Status};
use fastrand::Rng;

use crate::trace::{self, Line, Trace};

fn on_damaged_copies(damage: impl Fn(&mut Trace, &mut Rng), check: impl Fn(&Trace, &Trace)) {
    let mut random = Rng::with_seed(7);
    for original in trace::as_registered() {
        for _ in 0..60 {
            let mut copy = original.clone();
            damage(&mut copy, &mut random);
            copy.lines.sort_by_key(|(at, _)| *at);
            check(&original, &copy);
        }
    }
}

fn is_event(line: &Line) -> bool {
    matches!(line, Line::Hook(Meaning::Event(_)))
}

fn misses_no_more(original: &Trace, copy: &Trace) {
    assert_eq!(copy.misses(), original.misses(), "{copy:#?}");
}

#[test]
fn repeated_hooks_change_nothing() {
    let repeat = |trace: &mut Trace, random: &mut Rng| {
        let again = trace.lines.iter().filter(|(_, line)| is_event(line) && random.bool());
        trace.lines.extend(again.map(|(at, line)| (at + 1, line.clone())).collect::<Vec<_>>());
    };
    on_damaged_copies(repeat, misses_no_more);
}

/// Claude Code waits for most hooks, so what varies is how they fall between the writes of the status file.
#[test]
fn hooks_and_status_may_overtake_each_other() {
    let shift = |trace: &mut Trace, random: &mut Rng| {
        let (hooks, statuses) = (random.u64(..25), random.u64(..60));
        for (at, line) in &mut trace.lines {
            *at += if matches!(line, Line::Status(_)) { statuses } else { hooks * u64::from(is_event(line)) };
        }
    };
    on_damaged_copies(shift, misses_no_more);
}

#[test]
fn no_loss_or_order_of_hooks_leaves_an_idle_claude_looking_busy() {
    let scramble = |trace: &mut Trace, random: &mut Rng| {
        trace.lines.retain(|(_, line)| !is_event(line) || random.u8(..4) > 0);
        for (at, _) in trace.lines.iter_mut().filter(|(_, line)| is_event(line)) {
            *at += random.u64(..3_000);
        }
    };
    on_damaged_copies(scramble, |_, copy| {
        let last_status = copy.lines.iter().rev().find_map(|(_, line)| match line {
            Line::Status(status) => Some(*status),
            _ => None,
        });
        if let Some(Some(Status { activity: Activity::Idle, .. })) = last_status {
            let badge = copy.badges().last().unwrap().1;
            assert!(
                matches!(badge, None | Some(Badge::Done | Badge::Error | Badge::Loop)),
                "{badge:?} {copy:#?}"
            );
        }
    });
}

#[test]
fn a_dialog_shows_even_if_every_hook_is_lost() {
    for mut trace in trace::as_registered() {
        trace.lines.retain(|(_, line)| match line {
            Line::Expect { states, .. } => states == "question",
            line => !is_event(line),
        });
        assert_eq!(trace.misses(), [""; 0]);
    }
}
