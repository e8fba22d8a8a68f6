use claude_status::state::Badge;

use crate::trace::{self, Line, Trace};

/// Esc on a pending wake-up shows on the screen and nowhere else.
const UNKNOWABLE: &str = "loop-wakeup-escape: loop cancelled";

fn misses(traces: impl IntoIterator<Item = Trace>) -> Vec<String> {
    traces.into_iter().flat_map(|trace| trace.misses()).collect()
}

#[test]
fn hooks_and_status_together_are_right() {
    let traces = trace::as_registered();
    let lines = traces.iter().flat_map(|trace| &trace.lines);
    assert_eq!(lines.filter(|(_, line)| matches!(line, Line::Expect { .. })).count(), 172);
    assert_eq!(misses(traces), [UNKNOWABLE]);
}

#[test]
fn hooks_wired_by_hand_beside_ours_do_no_harm() {
    assert_eq!(misses(trace::all(|_| true)), [UNKNOWABLE]);
}

#[test]
fn versions_without_an_interrupt_hook_are_right() {
    assert_eq!(misses(trace::all(|payload| payload["hook_event_name"] != "Interrupt")), [UNKNOWABLE]);
}

#[test]
fn hooks_alone_miss_only_what_no_hook_of_ours_tells() {
    let expected = [
        "agent-permission-after-stop: approved, agent alive",
        "agent-permission-parallel: approved, agents alive",
        "background-shell-interrupt: interrupted, shell alive",
        "background-shell-killed: shell stopped",
        "interrupt-with-queued-prompt: queued prompt runs",
        UNKNOWABLE,
        "other-hook-blocks-prompt: prompt refused",
        "other-hook-blocks-stop: turn goes on, streaming",
        "other-hook-blocks-stop: turn goes on, tool running",
        "other-hook-ends-turn: turn ended",
        "permission-allow-fast: approved command running",
        "permission-allow: approved command running",
        "permission-by-other-hook: command running",
        "session-compact-manual: compacting",
        "turn-queued-prompt: second turn",
    ];
    assert_eq!(misses(trace::as_registered().into_iter().map(Trace::without_status)), expected);
}

#[test]
fn done_ends_only_by_the_users_doing() {
    for trace in trace::as_registered().into_iter().filter(|trace| trace.name != "shell-print") {
        for pair in trace.badges().windows(2).filter(|pair| pair[0].1 == Some(Badge::Done)) {
            let acted =
                |(at, line): &(_, Line)| matches!(line, Line::User) && (pair[0].0..=pair[1].0).contains(at);
            assert!(trace.lines.iter().any(acted), "{}: done flashed: {pair:?}", trace.name);
        }
    }
}

#[test]
fn a_plan_never_shows_as_a_question() {
    for trace in trace::as_registered().into_iter().filter(|trace| trace.name.starts_with("plan-")) {
        assert!(trace.badges().iter().all(|(_, badge)| *badge != Some(Badge::Question)), "{}", trace.name);
    }
}
