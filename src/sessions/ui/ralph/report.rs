//! A loop in words, for its own log, `ralph status` and `monitor ralph`.

use ratatui::style::Style;

use crate::agent::claude::history::ranked;
use crate::agent::claude::print::HOW_TO_ALLOW;
use crate::sessions::core::ralph::{BoxCount, LoopState, LoopStatus, Round, RoundOutcome};
use crate::sessions::ui::format::{self, counted};
use crate::sessions::ui::theme;
use crate::system;

const MAX_NAMED_CALLS: usize = 5;

pub fn status(status: LoopStatus) -> (&'static str, Style) {
    match status {
        LoopStatus::NotStarted => ("Not started", theme::PLAIN),
        LoopStatus::Running => ("◐ Running", theme::accent()),
        LoopStatus::Completed => ("✓ Completed", theme::good()),
        LoopStatus::MaxIterations | LoopStatus::OverBudget => ("■ Stopped", theme::warning()),
        LoopStatus::Stalled => ("✗ Stalled", theme::bad()),
        LoopStatus::Failed => ("✗ Failed", theme::bad()),
        LoopStatus::Cancelled => ("■ Cancelled", theme::warning()),
        LoopStatus::Interrupted => ("✗ Interrupted", theme::bad()),
    }
}

pub fn outcome(round: &Round) -> (&'static str, Style) {
    match round.outcome {
        RoundOutcome::Running => ("◐ running", theme::accent()),
        RoundOutcome::Finished if round.check_passed == Some(false) => ("✗ check failed", theme::bad()),
        RoundOutcome::Finished if round.made_progress || round.promised || round.progress.is_complete() => {
            ("✓ done", theme::good())
        }
        RoundOutcome::Finished => ("○ no progress", theme::warning()),
        RoundOutcome::OverBudget => ("■ over budget", theme::warning()),
        RoundOutcome::Failed => ("✗ failed", theme::bad()),
        RoundOutcome::Interrupted => ("■ interrupted", theme::warning()),
    }
}

pub fn headline(state: &LoopState) -> String {
    let (name, _) = status(state.status);
    match (&state.reason, state.last_round) {
        (Some(reason), _) => format!("{name}: {reason}"),
        (None, Some(last)) => format!("{name}: round {} of at most {last}", state.rounds.len()),
        (None, None) => format!("{name}: round {}", state.rounds.len()),
    }
}

pub fn totals(state: &LoopState) -> Vec<String> {
    let spend = state.spend();
    vec![
        counted(state.rounds.len() as u64, "round"),
        format::duration(state.rounds.iter().map(seconds).sum()),
        counted(spend.tokens.total(), "token"),
        format::cost(&spend),
    ]
}

pub fn round_facts(round: &Round) -> Vec<String> {
    vec![
        outcome(round).0.into(),
        boxes(round.progress),
        format::duration(seconds(round)),
        counted(round.tokens.total(), "token"),
        format::cost(&round.spend()),
    ]
}

pub fn seconds(round: &Round) -> u64 {
    match round.outcome {
        RoundOutcome::Running => (system::now() / 1000).saturating_sub(round.started),
        _ => round.duration_seconds,
    }
}

pub fn boxes(BoxCount { done, total }: BoxCount) -> String {
    if total == 0 { String::new() } else { format!("{done}/{total}") }
}

/// `Edit 3, Bash 1`
pub fn calls(counts: &std::collections::BTreeMap<String, u64>) -> String {
    let calls: Vec<_> = ranked(counts).iter().map(|(tool, count)| format!("{tool} {count}")).collect();
    calls.join(", ")
}

/// What the user may have to put right after a round. Without `refused_calls`, only their tools are named.
pub fn problems(round: &Round, refused_calls: &[String]) -> Vec<String> {
    let mut problems = Vec::from_iter(round.error.clone());
    if !round.refused.is_empty() {
        let mut named = refused_calls.iter().take(MAX_NAMED_CALLS).cloned().collect::<Vec<_>>().join(", ");
        if refused_calls.len() > MAX_NAMED_CALLS {
            named += &format!(" and {} more", refused_calls.len() - MAX_NAMED_CALLS);
        }
        if named.is_empty() {
            named = calls(&round.refused);
        }
        problems.push(format!("Refused: {named}. {HOW_TO_ALLOW}"));
    }
    problems
}
