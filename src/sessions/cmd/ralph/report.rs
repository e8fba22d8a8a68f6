//! A loop in words, for its own log, `ralph status` and `monitor ralph`.

use ratatui::style::Style;

use super::checklist::Progress;
use super::state::{Outcome, Round, State, Status};
use crate::agent::claude::history::ranked;
use crate::sessions::ui::format::{self, counted};
use crate::sessions::ui::theme;
use crate::system;

pub fn status(status: Status) -> (&'static str, Style) {
    match status {
        Status::NotStarted => ("Not started", theme::PLAIN),
        Status::Running => ("◐ Running", theme::accent()),
        Status::Completed => ("✓ Completed", theme::good()),
        Status::MaxIterations => ("■ Stopped", theme::warning()),
        Status::Stalled => ("✗ Stalled", theme::bad()),
        Status::Failed => ("✗ Failed", theme::bad()),
        Status::Cancelled => ("■ Cancelled", theme::warning()),
        Status::Interrupted => ("✗ Interrupted", theme::bad()),
    }
}

pub fn outcome(round: &Round) -> (&'static str, Style) {
    match round.outcome {
        Outcome::Running => ("◐ running", theme::accent()),
        Outcome::Finished if round.made_progress || round.promised => ("✓ done", theme::good()),
        Outcome::Finished => ("○ no progress", theme::warning()),
        Outcome::OverBudget => ("■ over budget", theme::warning()),
        Outcome::Failed => ("✗ failed", theme::bad()),
        Outcome::Interrupted => ("■ interrupted", theme::warning()),
    }
}

pub fn headline(state: &State) -> String {
    let (name, _) = status(state.status);
    match (&state.reason, state.last_round) {
        (Some(reason), _) => format!("{name}: {reason}"),
        (None, Some(last)) => format!("{name}: round {} of at most {last}", state.rounds.len()),
        (None, None) => format!("{name}: round {}", state.rounds.len()),
    }
}

pub fn totals(state: &State) -> Vec<String> {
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
        Outcome::Running => (system::now() / 1000).saturating_sub(round.started),
        _ => round.duration_seconds,
    }
}

pub fn boxes(Progress { done, total }: Progress) -> String {
    if total == 0 { String::new() } else { format!("{done}/{total}") }
}

/// `Edit 3, Bash 1`
pub fn calls(counts: &std::collections::BTreeMap<String, u64>) -> String {
    let calls: Vec<_> = ranked(counts).iter().map(|(tool, count)| format!("{tool} {count}")).collect();
    calls.join(", ")
}

/// What the user may have to put right.
pub fn trouble(round: &Round) -> Vec<String> {
    let refused = Some(calls(&round.refused)).filter(|calls| !calls.is_empty());
    let refused =
        refused.map(|calls| format!("Refused: {calls}. See --permission-mode, or add -- --allowedTools."));
    round.error.iter().cloned().chain(refused).collect()
}
