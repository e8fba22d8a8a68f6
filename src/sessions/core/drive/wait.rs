//! Sleeping until a session is free, a job is known, or a job has an outcome.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::driver::Driver;
use super::job::Job;
use super::lock::PaneLock;
use super::outcome::Outcome;
use super::progress::{Progress, read_status_file};
use super::read_question::{self, time_left};
use crate::agent::claude::flags;
use crate::agent::claude::history::ConversationEvent;
use crate::system::process;

/// The transcript is written 100 ms late. What is missing from it after this long is not coming.
pub const TRANSCRIPT_LAG: Duration = Duration::from_secs(3);
/// How long a dialog has to stand before it is reported, because another hook may answer it at once.
const DIALOG_DELAY: Duration = Duration::from_millis(500);
/// How long after its start Claude Code may take to submit a prompt from its command line.
const LAUNCH_PROMPT_TIMEOUT: Duration = Duration::from_secs(15);
const RECHECK_INTERVAL: Duration = Duration::from_millis(100);

/// A session that was started with a prompt looks idle until it gets round to submitting it.
pub(super) fn for_launch_prompt(driver: &mut Driver) -> Result<()> {
    let started = read_status_file(&driver.session).and_then(|file| file.started_at).unwrap_or(0);
    let arguments = driver.session.pid().map(process::arguments).unwrap_or_default();
    let Some(prompt) = flags::prompt(arguments.get(1..).unwrap_or_default()) else { return Ok(()) };
    // A command may leave no sign of having run.
    let timeout = if prompt.starts_with('/') { TRANSCRIPT_LAG } else { LAUNCH_PROMPT_TIMEOUT };
    loop {
        let progress = driver.progress()?;
        let left = time_left(started, timeout);
        if progress.prompted.is_some() || progress.ended.is_some() || progress.has_dialog || left.is_zero() {
            return Ok(());
        }
        driver.sleep(Some(left))?;
    }
}

/// Fails with [`Outcome::NeedsYou`] if a dialog stays open.
pub fn for_no_dialog(driver: &mut Driver) -> Result<Progress> {
    let start = Instant::now();
    loop {
        let progress = driver.progress()?;
        if !progress.has_dialog {
            return Ok(progress);
        }
        // The user's own dialog is often being closed just as a script goes on.
        let delay = match progress.is_asking {
            true => time_left(progress.since, DIALOG_DELAY),
            false => DIALOG_DELAY.saturating_sub(start.elapsed()),
        };
        report_dialog_or_sleep(driver, delay)?;
    }
}

fn report_dialog_or_sleep(driver: &mut Driver, delay: Duration) -> Result<()> {
    if driver.waits_through_dialogs {
        driver.sleep(None)
    } else if !delay.is_zero() {
        driver.sleep(Some(delay))
    } else if let Some(question) =
        read_question::read(&driver.session, driver.deadline.extended(DIALOG_DELAY))?
    {
        bail!(Outcome::NeedsYou(question.into()))
    } else {
        // It has just been answered, and the record has yet to say so.
        driver.sleep(Some(RECHECK_INTERVAL))
    }
}

pub fn for_rest(driver: &mut Driver) -> Result<()> {
    loop {
        // Again after each dialog, since the trust dialog comes before the prompt from the command line.
        for_no_dialog(driver)?;
        for_launch_prompt(driver)?;
        let progress = driver.progress()?;
        if progress.is_at_rest && !progress.has_dialog {
            return Ok(());
        } else if !progress.has_dialog {
            driver.sleep(None)?;
        }
    }
}

/// The job whose id starts so, or else the last one, even if the transcript has yet to tell of it.
pub fn for_job(driver: &mut Driver, id: Option<&str>) -> Result<Job> {
    driver.refuse_own_session()?;
    if read_status_file(&driver.session).is_none() {
        for_no_dialog(driver)?;
    }
    for_launch_prompt(driver)?;
    // Someone may be typing the next one.
    drop(PaneLock::take(driver.session.interactive_pane()?, driver.deadline)?);
    loop {
        let progress = driver.progress()?;
        let path = driver.session.transcript.clone();
        driver.watch(&path);
        let is_recent = |prompted| progress.in_turn || !time_left(prompted, TRANSCRIPT_LAG).is_zero();
        let is_expected =
            id.is_none() && progress.prompted >= progress.began && progress.prompted.is_some_and(is_recent);
        match (Job::find(&path, id)?, id) {
            (Some(job), _) if !is_expected => return Ok(job),
            (Some(mut job), _) => {
                let (progress, _) = catch_up(driver, &mut job)?;
                if job.is_current(&progress) {
                    // A fresh copy, whose events have not been taken.
                    return Ok(Job::find(&path, Some(&job.id))?.unwrap_or(job));
                }
            }
            (None, _) if is_expected => {}
            (None, Some(id)) => bail!("this conversation has no job {id:?}"),
            (None, None) => {
                bail!("this conversation has had no prompt; give it one with `claude-sessions send`")
            }
        }
        // Not only on a change, because the transcript may be written in another folder than the record says.
        driver.sleep(Some(RECHECK_INTERVAL))?;
    }
}

pub fn for_outcome(driver: &mut Driver, job: &mut Job) -> Result<Outcome> {
    follow(driver, job, |_, _, _| Ok(()))
}

/// Tells `each` of the progress and the job's new events, whenever either may have changed.
pub fn follow(
    driver: &mut Driver,
    job: &mut Job,
    mut each: impl FnMut(&Driver, &Progress, Vec<ConversationEvent>) -> Result<()>,
) -> Result<Outcome> {
    let mut at_rest_since: Option<Instant> = None;
    loop {
        let is_overdue = at_rest_since.is_some_and(|since| since.elapsed() >= TRANSCRIPT_LAG);
        let (progress, events) = catch_up(driver, job)?;
        each(driver, &progress, events)?;
        if let Some(outcome) = job.outcome(&progress) {
            return Ok(outcome);
        }
        at_rest_since = progress.is_at_rest.then(|| at_rest_since.unwrap_or_else(Instant::now));
        if progress.is_asking {
            let waited = report_dialog_or_sleep(driver, time_left(progress.since, DIALOG_DELAY));
            if waited.as_ref().is_err_and(|cause| matches!(cause.downcast_ref(), Some(Outcome::NeedsYou(_))))
            {
                // The call behind the dialog may have reached the transcript only while the dialog was being read.
                let (progress, events) = catch_up(driver, job)?;
                each(driver, &progress, events)?;
            }
            waited?;
        } else if progress.is_at_rest && is_overdue {
            return Ok(job.final_outcome(progress.ending.as_ref()));
        } else {
            driver.sleep(at_rest_since.map(|since| TRANSCRIPT_LAG.saturating_sub(since.elapsed())))?;
        }
    }
}

/// Returns the session's progress and the job's new events. The next sleep ends when either changes.
pub fn catch_up(driver: &mut Driver, job: &mut Job) -> Result<(Progress, Vec<ConversationEvent>)> {
    loop {
        let watched = job.transcript().to_owned();
        driver.watch(&watched);
        job.read()?;
        if job.transcript() == watched {
            break;
        }
    }
    let progress = driver.progress()?;
    let events = job.advance(Some(&progress));
    Ok((progress, events))
}
