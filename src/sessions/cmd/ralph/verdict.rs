//! When a loop stops. No I/O.

use crate::sessions::core::ralph::{BoxCount, LoopOptions, LoopState, LoopStatus, Round, RoundOutcome};
use crate::sessions::ui::format::{self, counted};

pub const ALL_TICKED: &str = "every box is ticked";

pub struct Stop {
    pub status: LoopStatus,
    pub reason: String,
}

impl Stop {
    pub fn new(status: LoopStatus, reason: impl Into<String>) -> Stop {
        Stop { status, reason: reason.into() }
    }

    pub fn completed(claim: &str, options: &LoopOptions) -> Stop {
        let checked = if options.check().is_some() { ", and the check passes" } else { "" };
        Stop::new(LoopStatus::Completed, format!("{claim}{checked}"))
    }
}

/// Judges the rounds of one `ralph start`.
pub struct Judge {
    /// This and the next are the best so far, so that ticking and unticking one box is not progress.
    most_done: u64,
    fewest_open: u64,
    /// Rounds in a row that made no progress.
    stalled: usize,
    /// Rounds in a row that failed.
    pub failures: usize,
}

impl Judge {
    pub fn new(start: BoxCount) -> Judge {
        Judge { most_done: start.done, fewest_open: start.open(), stalled: 0, failures: 0 }
    }

    /// Takes in a round that has ended, and says whether it made progress.
    pub fn count(&mut self, round: &Round, edited_files: bool) -> bool {
        let progress = round.progress;
        let made_progress = match progress.total {
            0 => edited_files,
            _ => progress.done > self.most_done || progress.open() < self.fewest_open,
        };
        self.most_done = self.most_done.max(progress.done);
        self.fewest_open = self.fewest_open.min(progress.open());
        if made_progress {
            self.stalled = 0;
            self.failures = 0;
        } else if round.outcome == RoundOutcome::Failed {
            self.failures += 1;
        } else {
            self.stalled += 1;
            self.failures = 0;
        }
        made_progress
    }

    /// Whether the loop stops after this round, which `state` includes.
    pub fn verdict(&self, round: &Round, state: &LoopState, options: &LoopOptions) -> Option<Stop> {
        let check_failed = round.check_passed == Some(false);
        if let Some(claim) = completion_claim(round)
            && !check_failed
        {
            return Some(Stop::completed(claim, options));
        }
        if round.outcome == RoundOutcome::Interrupted {
            return None;
        }
        let mut stop = over_budget(state, options).or_else(|| self.limit_reached(round, state, options))?;
        if check_failed {
            stop.reason += ", and the check fails";
        }
        Some(stop)
    }

    fn limit_reached(&self, round: &Round, state: &LoopState, options: &LoopOptions) -> Option<Stop> {
        let reaches = |count: usize, limit: Option<usize>| limit.is_some_and(|limit| count >= limit);
        let rounds = |count: usize| counted(count as u64, "round");
        if reaches(self.failures, options.error_limit()) {
            let error = round.error.as_deref().unwrap_or_default();
            Some(Stop::new(LoopStatus::Failed, format!("{} in a row failed: {error}", rounds(self.failures))))
        } else if reaches(self.stalled, options.stall_limit()) {
            Some(Stop::new(LoopStatus::Stalled, format!("no progress in {}", rounds(self.stalled))))
        } else if reaches(round.number, state.last_round) {
            Some(Stop::new(LoopStatus::MaxIterations, format!("round {} was the last allowed", round.number)))
        } else {
            None
        }
    }
}

/// Why the work seems to be done after this round, if it does.
pub fn completion_claim(round: &Round) -> Option<&'static str> {
    if round.progress.is_complete() {
        Some(ALL_TICKED)
    } else if round.promised {
        Some("Claude gave the promise")
    } else {
        None
    }
}

pub fn over_budget(state: &LoopState, options: &LoopOptions) -> Option<Stop> {
    let spent = state.spend();
    let budget = format::dollars(options.total_budget?.0);
    let reason = format!("the loop has cost {} of its budget of {budget}", format::cost(&spent));
    (options.budget_left(&spent)? == 0.0).then(|| Stop::new(LoopStatus::OverBudget, reason))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each step is how many of nine boxes are ticked after a round, with `!` if the round failed.
    fn ending(steps: &str) -> Option<(usize, LoopStatus)> {
        let mut judge = Judge::new(BoxCount { done: 0, total: 9 });
        steps.split(' ').zip(1..).find_map(|(step, number)| {
            let outcome = if step.ends_with('!') { RoundOutcome::Failed } else { RoundOutcome::Finished };
            let progress = BoxCount { done: step[..1].parse().unwrap(), total: 9 };
            let round = Round { number, outcome, progress, ..Round::default() };
            judge.count(&round, true);
            let state = LoopState { last_round: Some(8), ..LoopState::default() };
            judge.verdict(&round, &state, &LoopOptions::default()).map(|stop| (number, stop.status))
        })
    }

    #[test]
    fn a_loop_stops_for_the_right_reason() {
        assert_eq!(ending("1 1 1 2 2 2 3"), None);
        assert_eq!(ending("1 1 1 1"), Some((4, LoopStatus::Stalled)));
        assert_eq!(ending("1 0 1 0"), Some((4, LoopStatus::Stalled)));
        assert_eq!(ending("0 0 0! 0! 0!"), Some((5, LoopStatus::Failed)));
        assert_eq!(ending("0! 0 0! 0 0! 0"), Some((6, LoopStatus::Stalled)));
        assert_eq!(ending("1! 2! 3! 9!"), Some((4, LoopStatus::Completed)));
        assert_eq!(ending("1 2 3 4 5 6 7 8"), Some((8, LoopStatus::MaxIterations)));
        assert_eq!(ending("1 2 3 4 5 6 7 9"), Some((8, LoopStatus::Completed)));
    }
}
