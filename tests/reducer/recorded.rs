//! The recordings as they are, and with each of the three sources taken away.

use claude_status::state::Badge;

use crate::trace::{self, Line};

fn misses_without(is_dropped: impl Fn(&Line) -> bool) -> Vec<String> {
    trace::all().into_iter().flat_map(|trace| trace.without(&is_dropped).misses()).collect()
}

#[test]
fn every_checkpoint_is_right() {
    assert_eq!(misses_without(|_| false), [""; 0]);
}

#[test]
fn versions_without_an_interrupt_hook_are_right() {
    assert_eq!(misses_without(|line| line.is_hook("Interrupt")), [""; 0]);
}

#[test]
fn a_session_without_hooks_misses_only_what_no_file_tells() {
    assert_eq!(misses_without(|line| line.kind == "hook"), [""; 0]);
}

#[test]
fn a_session_without_a_status_file_misses_only_what_nothing_else_tells() {
    assert_eq!(misses_without(|line| line.kind == "status"), [""; 0]);
}

#[test]
fn a_session_without_a_transcript_misses_only_what_nothing_else_tells() {
    assert_eq!(misses_without(|line| line.kind == "line"), [""; 0]);
}

#[test]
fn done_ends_only_by_the_users_doing() {
    let mut flashes = Vec::new();
    for trace in trace::all().into_iter().flat_map(|it| [it.clone(), it.without(|line| line.kind == "hook")])
    {
        for pair in
            trace.badges().windows(2).filter(|pair| pair[0].1 == Some(Badge::Done) && pair[1].1.is_some())
        {
            let has_acted = |line: &Line| line.kind == "user" && (pair[0].0..=pair[1].0).contains(&line.at);
            if !trace.lines.iter().any(has_acted) {
                flashes.push(format!("{}: {pair:?}", trace.name));
            }
        }
    }
    assert_eq!(flashes, [""; 0]);
}

#[test]
fn a_plan_never_shows_as_a_question() {
    for trace in trace::all().into_iter().filter(|trace| trace.name.starts_with("plan-")) {
        assert!(trace.badges().iter().all(|(_, badge)| *badge != Some(Badge::Question)), "{}", trace.name);
    }
}
