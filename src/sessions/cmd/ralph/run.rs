//! The loop itself: round after round, with its state, its badge and its log.

use std::time::Instant;

use anyhow::Result;

use super::check::{self, FailedCheck};
use super::round::RoundProcess;
use super::verdict::{self, ALL_TICKED, Judge, Stop};
use super::{log, promise, prompt, signals};
use crate::agent::claude::print::{self, PrintOptions};
use crate::agent::claude::print_stream::{PrintResult, PrintStream};
use crate::badge::Job;
use crate::sessions::core::ralph::{
    Checklist, LoopOptions, LoopRecord, LoopState, LoopStatus, Round, RoundOutcome, WorkTree,
};
use crate::sessions::ui::format::dollars;
use crate::sessions::ui::paths;
use crate::sessions::ui::ralph::report;
use crate::state::Badge;
use crate::system;
use crate::text::fit;

/// What a shell gives for Ctrl-C.
const EXIT_CANCELLED: u8 = 130;
/// How many lines of a failed check's output the log shows.
const LOGGED_CHECK_LINES: usize = 10;
const MAX_REFUSED_CALL_WIDTH: usize = 200;

pub struct Loop {
    pub tree: WorkTree,
    pub state: LoopState,
    pub record: LoopRecord,
    /// The flags, with the config file's defaults.
    pub options: LoopOptions,
    pub claude_args: Vec<String>,
}

impl Loop {
    pub fn run(mut self) -> Result<u8> {
        signals::listen()?;
        self.save()?;
        self.announce();
        let job = Job::start();
        let stop =
            self.run_rounds(&job).unwrap_or_else(|error| Stop::new(LoopStatus::Failed, format!("{error:#}")));
        self.state.stop(stop.status, stop.reason);
        let saved = self.tree.save_stopped(&self.state, self.record);
        let (badge, code) = match stop.status {
            LoopStatus::Completed => (Some(Badge::Done), 0),
            LoopStatus::Cancelled => (None, EXIT_CANCELLED),
            _ => (Some(Badge::Error), 1),
        };
        job.finish(badge);
        log::line("");
        log::line(&report::headline(&self.state));
        log::facts("", report::totals(&self.state));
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
            options.total_budget.map(|budget| format!("{} in all", dollars(budget.0))),
            options.promise().map(|promise| format!("promise {promise}")),
            options.check().map(|command| format!("check `{command}`")),
        ];
        log::facts("", facts.into_iter().flatten().collect());
    }

    fn run_rounds(&mut self, job: &Job) -> Result<Stop> {
        let mut judge = Judge::new(Checklist::read(&self.record.file)?.progress());
        let mut failed_check = None;
        while !signals::is_cancelled() {
            job.show(Badge::Running);
            // The user may have edited it since the last round.
            let checklist = Checklist::read(&self.record.file)?;
            if checklist.progress().is_complete() && failed_check.is_none() {
                failed_check = self.check()?;
                if failed_check.is_none() {
                    return Ok(Stop::completed(ALL_TICKED, &self.options));
                }
                continue;
            }

            let (mut round, edited_files) = self.run_round(&checklist, failed_check.take())?;
            // A round that gives the promise may have tidied the file away, so a failure to read it has to wait.
            let after = Checklist::read(&self.record.file);
            round.progress = after.as_ref().map_or(round.progress, Checklist::progress);
            round.made_progress = judge.count(&round, edited_files);
            self.save_round(&round)?;
            log::facts("  ", report::round_facts(&round));
            report::problems(&round, &self.record.refused_calls)
                .iter()
                .for_each(|problem| log::indented(problem));

            if verdict::completion_claim(&round).is_some() && self.options.check().is_some() {
                failed_check = self.check()?;
                if failed_check.is_some() && signals::is_cancelled() {
                    break;
                }
                round.check_passed = Some(failed_check.is_none());
                self.save_round(&round)?;
            }
            if let Some(stop) = judge.verdict(&round, &self.state, &self.options) {
                return Ok(stop);
            }
            after?;
            job.show(Badge::Loop);
            signals::sleep_unless_cancelled(self.options.pause_after(judge.failures));
        }
        Ok(Stop::new(LoopStatus::Cancelled, "`claude-sessions ralph start` resumes it"))
    }

    /// `None` if the check passes, or if there is none.
    fn check(&self) -> Result<Option<FailedCheck>> {
        let Some(command) = self.options.check() else { return Ok(None) };
        log::line("");
        log::clipped(&format!("Check  {command}"));
        let failed = check::run(command)?;
        match &failed {
            None => log::line("  ✓ passed"),
            Some(failed) => {
                let lines: Vec<&str> = failed.output.lines().collect();
                log::indented(&lines[lines.len().saturating_sub(LOGGED_CHECK_LINES)..].join("\n"));
                log::line(&format!("  ✗ failed ({})", failed.status));
            }
        }
        Ok(failed)
    }

    /// Also says whether the round edited a file.
    fn run_round(
        &mut self,
        checklist: &Checklist,
        failed_check: Option<FailedCheck>,
    ) -> Result<(Round, bool)> {
        let mut round = Round {
            number: self.state.rounds.len() + 1,
            progress: checklist.progress(),
            started: system::now() / 1000,
            ..Round::default()
        };
        log::line("");
        log::clipped(&format!("Round {}  {}", round.number, prompt::task(checklist, failed_check.as_ref())));
        let mut command = print::command(&PrintOptions {
            permission_mode: self.options.permission_mode(),
            model: self.options.model.as_deref(),
            max_dollars: self.options.round_budget(&self.state.spend()),
        })?;
        command.args(&self.claude_args);
        let prompt = prompt::text(&self.record.file, checklist, failed_check.as_ref(), &self.options);
        let mut claude = RoundProcess::start(command, &prompt)?;
        self.record.claude = claude.process;
        self.record.refused_calls.clear();
        self.save_round(&round)?;

        let stream = self.follow(&mut claude, &mut round)?;
        self.record.claude = None;
        let result = match stream.result() {
            Some(result) => result,
            None => PrintResult::Error(claude.failure()?),
        };
        match result {
            PrintResult::Error(_) if signals::is_cancelled() => round.outcome = RoundOutcome::Interrupted,
            PrintResult::Error(error) => {
                round.outcome = RoundOutcome::Failed;
                round.error = Some(error);
            }
            PrintResult::OverBudget => round.outcome = RoundOutcome::OverBudget,
            PrintResult::Answer(message) => {
                round.outcome = RoundOutcome::Finished;
                round.promised = self.options.promise().is_some_and(|text| promise::is_given(&message, text));
            }
        }
        Ok((round, stream.edited_files()))
    }

    /// Logs and saves what Claude does until it has ended.
    fn follow(&mut self, claude: &mut RoundProcess, round: &mut Round) -> Result<PrintStream> {
        let mut stream = PrintStream::default();
        let start = Instant::now();
        let mut finished_at: Option<Instant> = None;
        while let Some(lines) = claude.read() {
            for event in lines.iter().flat_map(|line| stream.add(line)) {
                log::event(&event, &self.tree.root);
            }
            round.duration_seconds = start.elapsed().as_secs();
            if !lines.is_empty() {
                self.take_figures(&stream, round);
                self.save_round(round)?;
                finished_at = None;
            }
            let overstays = stream
                .exit_timeout()
                .is_some_and(|timeout| finished_at.get_or_insert_with(Instant::now).elapsed() > timeout);
            if overstays || signals::is_cancelled() {
                claude.stop();
            }
        }
        Ok(stream)
    }

    fn take_figures(&mut self, stream: &PrintStream, round: &mut Round) {
        round.session_id.clone_from(&stream.session_id);
        round.model.clone_from(&stream.model);
        round.tools.clone_from(stream.tools());
        (round.tokens, round.cost_usd) = stream.usage();
        round.refused.clear();
        self.record.refused_calls.clear();
        for refusal in stream.refusals() {
            *round.refused.entry(refusal.tool.clone()).or_default() += 1;
            let input = fit(&paths::relative_in(&refusal.input, &self.tree.root), MAX_REFUSED_CALL_WIDTH);
            let call = format!("{}({input})", refusal.tool);
            if !self.record.refused_calls.contains(&call) {
                self.record.refused_calls.push(call);
            }
        }
        if stream.session_id.is_some() {
            self.record.session_id.clone_from(&stream.session_id);
        }
    }

    fn save_round(&mut self, round: &Round) -> Result<()> {
        self.state.rounds.truncate(round.number - 1);
        self.state.rounds.push(round.clone());
        self.save()
    }

    /// The record comes first, because a state that says `running` without one looks like a crash.
    fn save(&self) -> Result<()> {
        self.tree.save_record(&self.record)?;
        self.tree.save_state(&self.state)
    }
}
