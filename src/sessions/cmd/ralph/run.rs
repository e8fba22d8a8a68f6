//! The loop itself: round after round, with its state, its badge and a log.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;

use super::checklist::Checklist;
use super::claude::{self, Claude};
use super::options::Options;
use super::state::{Outcome, Project, Round, State, Status};
use super::stream::Stream;
use super::verdict::{ALL_TICKED, Judge, gives_promise};
use super::{report, signals};
use crate::agent::claude::history::Event;
use crate::badge::Job;
use crate::sessions::ui::format::dollars;
use crate::sessions::ui::{lines, output};
use crate::state::Badge;
use crate::system;
use crate::text::{fit, one_line};

/// What a shell gives for Ctrl-C.
const EXIT_CANCELLED: u8 = 130;

pub struct Loop {
    pub project: Project,
    pub file: PathBuf,
    pub state: State,
    pub options: Options,
    pub claude_args: Vec<String>,
}

impl Loop {
    pub fn run(mut self, checklist: Checklist) -> Result<u8> {
        signals::listen()?;
        self.project.save(&self.state)?;
        self.announce();
        let job = Job::start();
        let (status, reason) =
            self.rounds(checklist, &job).unwrap_or_else(|error| (Status::Failed, format!("{error:#}")));
        self.state.stop(status, reason);
        self.state.claude = None;
        let saved = self.project.save(&self.state);
        let (badge, code) = match status {
            Status::Completed => (Some(Badge::Done), 0),
            Status::Cancelled => (None, EXIT_CANCELLED),
            _ => (Some(Badge::Error), 1),
        };
        job.finish(badge);
        say("");
        say(&report::headline(&self.state));
        say_facts("", report::totals(&self.state));
        saved.map(|()| code)
    }

    fn announce(&self) {
        let Loop { state, options, .. } = self;
        let verb = if state.rounds.is_empty() { "Starting" } else { "Resuming" };
        let facts = [
            Some(format!("{verb} {}", state.file.display())),
            options.model.clone(),
            Some(format!("permissions {}", options.permission_mode())),
            state.last_round.map(|last| format!("up to round {last}")),
            options.max_budget.map(|budget| format!("{} a round", dollars(budget.0))),
            options.promise().map(|promise| format!("promise {promise}")),
        ];
        say_facts("", facts.into_iter().flatten().collect());
    }

    fn rounds(&mut self, mut checklist: Checklist, job: &Job) -> Result<(Status, String)> {
        let mut judge = Judge::new(checklist.progress());
        while !signals::is_cancelled() {
            job.show(Badge::Running);
            let (mut round, edited_files) = self.round(&checklist)?;
            let after = Checklist::read(&self.file);
            round.progress = after.as_ref().map_or(round.progress, Checklist::progress);
            round.made_progress = judge.count(&round, edited_files);
            self.state.claude = None;
            self.record(&round)?;
            log_ending(&round);
            // A round that gave the promise may have tidied the file away.
            if let Some(verdict) = judge.verdict(&round, &self.options, self.state.last_round) {
                return Ok(verdict);
            }
            after?;
            job.show(Badge::Loop);
            if signals::is_cancelled_within(self.options.pause_after(judge.failures)) {
                break;
            }
            // The user may have edited it in the pause.
            checklist = Checklist::read(&self.file)?;
            if checklist.progress().is_complete() {
                return Ok((Status::Completed, ALL_TICKED.into()));
            }
        }
        Ok((Status::Cancelled, "`claude-sessions ralph start` resumes it".into()))
    }

    /// Also says whether it edited a file.
    fn round(&mut self, checklist: &Checklist) -> Result<(Round, bool)> {
        let (number, progress) = (self.state.rounds.len() + 1, checklist.progress());
        say("");
        say_clipped(&format!("Round {number}  {}", checklist.next().map_or("", |item| &item.text)));
        let prompt = claude::prompt(&self.file, checklist, &self.options);
        let mut claude = Claude::start(&prompt, &self.options, &self.claude_args)?;
        let mut round = Round { number, progress, started: system::now() / 1000, ..Round::default() };
        self.state.claude = claude.process;
        self.record(&round)?;

        let (mut stream, clock) = (Stream::default(), Instant::now());
        while let Some(lines) = claude.read() {
            lines.iter().flat_map(|line| stream.add(line)).for_each(|event| log_event(&event));
            round.duration_seconds = clock.elapsed().as_secs();
            if !lines.is_empty() {
                stream.tally(&mut round);
                self.record(&round)?;
            }
            if signals::is_cancelled() {
                claude.stop();
            }
        }
        match stream.ending() {
            Some((Outcome::Failed, _)) | None if signals::is_cancelled() => {
                round.outcome = Outcome::Interrupted
            }
            Some((Outcome::Failed, error)) => (round.outcome, round.error) = (Outcome::Failed, Some(error)),
            None => (round.outcome, round.error) = (Outcome::Failed, Some(claude.complaint()?)),
            Some((outcome, message)) => {
                round.outcome = outcome;
                round.promised =
                    self.options.promise().is_some_and(|promise| gives_promise(&message, promise));
            }
        }
        Ok((round, stream.edited_files()))
    }

    fn record(&mut self, round: &Round) -> Result<()> {
        self.state.rounds.truncate(round.number - 1);
        self.state.rounds.push(round.clone());
        self.project.save(&self.state)
    }
}

/// With no one left to read the log, the loop stops as it does for a closed terminal.
pub fn say(line: &str) {
    if writeln!(io::stdout(), "{}", one_line(line).trim_end()).is_err() {
        signals::cancel();
    }
}

fn width() -> usize {
    output::columns(&io::stdout()).unwrap_or(200)
}

fn say_clipped(line: &str) {
    say(&fit(line, width()));
}

fn say_facts(indent: &str, facts: Vec<String>) {
    for line in lines::facts(facts, width().saturating_sub(indent.len())) {
        say(&format!("{indent}{line}"));
    }
}

fn log_event(event: &Event) {
    match &event.tool {
        Some(tool) => say_clipped(&format!("  › {tool} {}", event.text)),
        None => lines::wrapped(event.text.trim(), width().saturating_sub(2))
            .for_each(|line| say(&format!("  {line}"))),
    }
}

fn log_ending(round: &Round) {
    say_facts("  ", report::round_facts(round));
    report::trouble(round).into_iter().for_each(|trouble| say(&format!("  {trouble}")));
}
