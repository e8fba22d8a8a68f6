//! Giving a session a prompt, and finding out for certain whether it was taken.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::deadline::Deadline;
use super::driver::Driver;
use super::job::Job;
use super::keyboard::{self, HeldSignals, Keyboard, REACTION_TIMEOUT};
use super::outcome::Outcome;
use super::progress::{Progress, read_status_file};
use super::report::Report;
use super::transcript::{Transcript, TranscriptLine};
use super::typing::{self, Submission, Whereabouts};
use super::wait::{self, TRANSCRIPT_LAG};
use crate::agent::claude::history::LineRole;
use crate::agent::claude::keys::KeyAction;
use crate::agent::claude::prompt::Prompt;
use crate::agent::claude::screen::last_panel;
use crate::sessions::core::session::Session;
use crate::state::Activity;
use crate::text;

const LOOK_INTERVAL: Duration = Duration::from_millis(50);

/// Gives the session a prompt once it is at rest, and returns when Claude has accepted it.
pub fn send(session: &Session, text: &str, timeout: Option<Duration>) -> Report {
    let prepare = || Ok((Prompt::new(text, false)?, Driver::new(session.clone(), Deadline::after(timeout))?));
    let (prompt, mut driver) = match prepare() {
        Ok(prepared) => prepared,
        Err(error) => return Report::before_start(error),
    };
    match submit(&mut driver, &prompt) {
        Ok(job) => Report::new(&driver, job.as_ref(), Ok(Outcome::Accepted)),
        Err(error) => Report::new(&driver, None, Err(error)),
    }
}

/// `None` for a command that leaves no trace in the conversation. Whatever the result, `driver.has_sent` is true
/// if the prompt was submitted, or will be as soon as tmux and Claude Code catch up.
pub fn submit(driver: &mut Driver, prompt: &Prompt) -> Result<Option<Job>> {
    driver.refuse_own_session()?;
    // Refused at once, and not after a long wait for the running turn.
    keyboard::keymap(&driver.session).input(KeyAction::Submit)?;
    let mut keyboard = loop {
        wait::for_rest(driver)?;
        let keyboard = Keyboard::take(&driver.session, driver.deadline)?;
        if driver.progress()?.is_at_rest {
            break keyboard;
        }
    };
    let transcript = Transcript::at_end(&driver.session.transcript)?;
    let signals = HeldSignals::new()?;
    let mut submission = typing::fill_box(&mut keyboard, prompt)?;
    driver.has_sent = true;
    // If tmux does not answer, it still presses the key when it wakes up. What follows finds out.
    let _ = submission.press_submit(&keyboard);
    drop(signals);

    let session_id = driver.session.id.clone();
    let mut receipt =
        Receipt { prompt, submission, session_id, transcript, lines: Vec::new(), is_heard: false };
    let start = match receipt.wait(driver, &mut keyboard) {
        Ok(start) => start,
        Err(error) => return Err(receipt.settle(error, driver, &mut keyboard)),
    };
    Ok(start.map(|start| Job::new(receipt.transcript, receipt.lines.split_off(start))))
}

/// Whether Claude Code's own status file says so.
fn is_busy(session: &Session) -> bool {
    read_status_file(session).and_then(|file| file.status()).is_some_and(|it| it.activity == Activity::Busy)
}

/// The evidence of what became of a submitted prompt.
struct Receipt<'a> {
    prompt: &'a Prompt,
    submission: Submission,
    /// The conversation to which it was sent.
    session_id: String,
    transcript: Transcript,
    /// What the transcript has gained since the submission, in the order of time.
    lines: Vec<TranscriptLine>,
    /// Whether a hook has told of a prompt since the submission.
    is_heard: bool,
}

impl Receipt<'_> {
    /// Returns the index of the prompt among the lines.
    fn wait(&mut self, driver: &mut Driver, keyboard: &mut Keyboard) -> Result<Option<usize>> {
        let start = Instant::now();
        let mut last_sign_of_work = start;
        loop {
            driver.watch(self.transcript.path());
            if let Some(index) = self.find_prompt()? {
                return Ok(Some(index));
            }
            if let Some(reason) = self.lines.iter().find_map(|line| line.refusal.as_ref()) {
                driver.has_sent = false;
                bail!("Claude did not take the prompt: {reason}");
            }
            let progress = driver.progress()?;
            self.is_heard |= progress.prompted >= Some(self.submission.time);
            let has_switched =
                driver.session.id != self.session_id || progress.has_dialog && !progress.in_turn;
            // `/clear` names its new conversation before it is done. A prompt that is typed in between can stay in the
            // box after it is submitted, or be mixed with a draft that comes back.
            if self.prompt.is_command && has_switched && (self.is_heard || !is_busy(&driver.session)) {
                return Ok(None);
            }
            let whereabouts = match self.is_heard || start.elapsed() < LOOK_INTERVAL {
                true => Whereabouts::Left,
                false => self.submission.whereabouts(keyboard)?,
            };
            if whereabouts == Whereabouts::Stuck {
                bail!("the submit key did not submit the prompt; check Claude Code's keybindings");
            } else if whereabouts == Whereabouts::InBox && start.elapsed() > 2 * REACTION_TIMEOUT {
                bail!("Claude does not react; it will take the prompt if it recovers");
            } else if progress.in_turn || whereabouts == Whereabouts::InBox {
                // Another hook, a compaction or a command takes its time.
                last_sign_of_work = Instant::now();
            } else if last_sign_of_work.elapsed() > TRANSCRIPT_LAG + typing::layout_time(self.prompt) {
                return self.give_up(&progress, driver, keyboard);
            }
            if progress.is_asking && start.elapsed() > TRANSCRIPT_LAG {
                wait::for_no_dialog(driver)?;
            }
            driver.sleep_within(keyboard.deadline, Some(LOOK_INTERVAL + start.elapsed() / 20))?;
        }
    }

    /// Another prompt can get in first, such as one that a loop or a person submits in the same instant.
    fn find_prompt(&mut self) -> Result<Option<usize>> {
        let submitted = self.submission.time;
        self.lines.extend(self.transcript.read()?.into_iter().filter(|line| line.time >= submitted));
        // Older versions can write the end of a first turn before its prompt.
        self.lines.sort_by_key(|line| line.time);
        let index = self.lines.iter().position(|line| match self.prompt.is_command {
            true => matches!(line.role, LineRole::Prompt | LineRole::Command),
            false => line.submitted.as_ref().is_some_and(|text| self.prompt.is_whole_in(text)),
        });
        // Its role was guessed from how its text starts, and we know better.
        if let Some(index) = index
            && !self.prompt.is_command
        {
            self.lines[index].role = LineRole::Prompt;
        }
        Ok(index)
    }

    /// The prompt has left the box, the session is at rest, and the transcript has had its time.
    fn give_up(
        &mut self,
        progress: &Progress,
        driver: &mut Driver,
        keyboard: &Keyboard,
    ) -> Result<Option<usize>> {
        if let Some(index) = self.find_prompt()? {
            return Ok(Some(index));
        } else if self.prompt.is_command {
            return Ok(None);
        }
        let path = text::short_path(self.transcript.path());
        if let Some(other) = self.lines.iter().find_map(|line| line.submitted.as_ref()) {
            bail!(
                "Claude got other text than was sent ({} bytes for {}); see {path}",
                other.len(),
                self.prompt.size()
            );
        } else if progress.ended >= Some(self.submission.time) {
            bail!("Claude took the prompt, but it is not in {path}; the session may keep no transcript");
        }
        driver.has_sent = false;
        let reason = if self.is_heard { ": a hook refused it" } else { "" };
        bail!(
            "Claude did not take the prompt{reason}. Its screen ends:\n{}",
            last_panel(&keyboard.look()?.styled)
        )
    }

    /// After an error, corrects `has_sent` if the prompt is known not to have been taken.
    fn settle(
        &mut self,
        error: anyhow::Error,
        driver: &mut Driver,
        keyboard: &mut Keyboard,
    ) -> anyhow::Error {
        let is_taken = self.is_heard || self.find_prompt().is_ok_and(|index| index.is_some());
        if matches!(error.downcast_ref(), Some(Outcome::Gone)) {
            // A command such as `/exit` ends Claude by working.
            driver.has_sent = is_taken || self.prompt.is_command;
        } else if !is_taken && self.submission.is_held_back() {
            driver.has_sent = false;
            self.submission.take_back(keyboard);
        }
        error
    }
}
