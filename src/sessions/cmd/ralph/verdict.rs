//! When a loop stops. No I/O.

use super::checklist::Progress;
use super::options::Options;
use super::state::{Outcome, Round, Status};
use crate::sessions::ui::format::counted;

/// Judges the rounds of one `ralph start`.
pub struct Judge {
    // Records, so that ticking and unticking one box is not progress.
    most_done: u64,
    fewest_open: u64,
    stalled: usize,
    pub failures: usize,
}

impl Judge {
    pub fn new(start: Progress) -> Judge {
        Judge { most_done: start.done, fewest_open: start.open(), stalled: 0, failures: 0 }
    }

    /// Takes in a round that has ended, and says whether it made progress.
    pub fn count(&mut self, round: &Round, edited_files: bool) -> bool {
        let (done, open) = (round.progress.done, round.progress.open());
        let made_progress = match round.progress.total {
            0 => edited_files,
            _ => done > self.most_done || open < self.fewest_open,
        };
        (self.most_done, self.fewest_open) = (done.max(self.most_done), open.min(self.fewest_open));
        (self.stalled, self.failures) = match round.outcome {
            _ if made_progress => (0, 0),
            Outcome::Failed => (self.stalled, self.failures + 1),
            _ => (self.stalled + 1, 0),
        };
        made_progress
    }

    pub fn verdict(
        &self,
        round: &Round,
        options: &Options,
        last_round: Option<usize>,
    ) -> Option<(Status, String)> {
        let reaches = |count: usize, limit: Option<usize>| limit.is_some_and(|limit| count >= limit);
        let rounds = |count: usize| counted(count as u64, "round");
        Some(if round.progress.is_complete() {
            (Status::Completed, ALL_TICKED.into())
        } else if round.promised {
            (Status::Completed, "Claude gave the promise".into())
        } else if round.outcome == Outcome::Interrupted {
            return None;
        } else if reaches(self.failures, options.error_limit()) {
            let error = round.error.as_deref().unwrap_or_default();
            (Status::Failed, format!("{} in a row failed: {error}", rounds(self.failures)))
        } else if reaches(self.stalled, options.stall_limit()) {
            (Status::Stalled, format!("no progress in {}", rounds(self.stalled)))
        } else if reaches(round.number, last_round) {
            (Status::MaxIterations, format!("round {} was the last allowed", round.number))
        } else {
            return None;
        })
    }
}

pub const ALL_TICKED: &str = "every box is ticked";

/// Whether the message holds `<promise>TEXT</promise>`, however the text is spaced.
pub fn gives_promise(message: &str, promise: &str) -> bool {
    let mut tagged = message.split("<promise>").skip(1).filter_map(|rest| rest.split_once("</promise>"));
    tagged.any(|(text, _)| text.split_whitespace().eq(promise.split_whitespace()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each step is how many of nine boxes are ticked after a round, with `!` if the round failed.
    fn ending(steps: &str) -> Option<(usize, Status)> {
        let mut judge = Judge::new(Progress { done: 0, total: 9 });
        steps.split(' ').zip(1..).find_map(|(step, number)| {
            let outcome = if step.ends_with('!') { Outcome::Failed } else { Outcome::Finished };
            let progress = Progress { done: step[..1].parse().unwrap(), total: 9 };
            let round = Round { number, outcome, progress, ..Round::default() };
            judge.count(&round, true);
            judge.verdict(&round, &Options::default(), Some(8)).map(|(status, _)| (number, status))
        })
    }

    #[test]
    fn a_loop_stops_for_the_right_reason() {
        assert_eq!(ending("1 1 1 2 2 2 3"), None);
        assert_eq!(ending("1 1 1 1"), Some((4, Status::Stalled)));
        assert_eq!(ending("1 0 1 0"), Some((4, Status::Stalled)));
        assert_eq!(ending("0 0 0! 0! 0!"), Some((5, Status::Failed)));
        assert_eq!(ending("0! 0 0! 0 0! 0"), Some((6, Status::Stalled)));
        assert_eq!(ending("1! 2! 3! 9!"), Some((4, Status::Completed)));
        assert_eq!(ending("1 2 3 4 5 6 7 8"), Some((8, Status::MaxIterations)));
        assert_eq!(ending("1 2 3 4 5 6 7 9"), Some((8, Status::Completed)));
    }

    #[test]
    fn only_the_whole_promise_in_its_tags_counts() {
        for message in
            ["Ok. <promise>ALL DONE</promise>", "<promise>no</promise><promise>\nALL  DONE\n</promise>"]
        {
            assert!(gives_promise(message, "ALL DONE"), "{message}");
        }
        for message in
            ["ALL DONE", "<promise>NOT ALL DONE</promise>", "<promise>ALL DONE", "ALL DONE</promise>"]
        {
            assert!(!gives_promise(message, "ALL DONE"), "{message}");
        }
    }
}
