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
    let mut misses = misses_without(|line| line.kind == "hook");
    // These were recorded with no status file, which leaves only the transcript.
    misses.retain(|miss| !miss.starts_with("no-status-"));
    assert_eq!(misses, ["compact-beside-agent: compacting: shells"]);
}

/// The scenarios that then have a miss, of those in which hooks run.
fn scenarios_that_need(kind: &str) -> String {
    let mut traces = trace::all();
    traces.retain(|trace| {
        trace.lines.iter().any(|line| line.is_hook("UserPromptSubmit")) && !trace.name.contains('@')
    });
    traces.retain(|trace| !trace.clone().without(|line| line.kind == kind).misses().is_empty());
    traces.iter().map(|trace| trace.name.as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn only_these_scenarios_need_the_status_file() {
    assert_eq!(
        scenarios_that_need("status"),
        "agent-and-bash-mode agent-and-denied-permission agent-and-interrupt agent-permission-across-stop \
         agent-permission-after-stop agent-permission-escape agent-permission-parallel agents-view \
         auto-mode background-shell-interrupt background-shell-killed compact-cancelled \
         error-with-queued-prompt permission-allow-fast permission-allow permission-by-other-hook \
         permission-twice plan-clear-context queued-prompt-meets-notice skill-forked \
         start-with-prompt-slow-hook teammate-in-pane workflow-run"
    );
}

#[test]
fn only_these_scenarios_need_the_transcript() {
    assert_eq!(
        scenarios_that_need("line"),
        "agent-and-blocked-prompt agent-and-blocked-stop agent-and-ended-turn agent-and-slow-stop-hook \
         agent-and-unqueued-prompt compact-fails in-app-resume-with-cron loop-wakeup-escape \
         no-status-refusal-with-comment queued-prompt-meets-notice skill-forked usage-limit-beside-shell \
         usage-limit-cancelled usage-limit-then-prompt usage-limit"
    );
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
    // There a hook wakes Claude long after its turn.
    flashes.retain(|flash| !flash.starts_with("hook-async-rewake"));
    assert_eq!(flashes, [""; 0]);
}

#[test]
fn a_plan_never_shows_as_a_question() {
    for trace in trace::all().into_iter().filter(|trace| trace.name.starts_with("plan-")) {
        assert!(trace.badges().iter().all(|(_, badge)| *badge != Some(Badge::Question)), "{}", trace.name);
    }
}
