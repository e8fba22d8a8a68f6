//! Sleeping until a session is free, a job is known, or a job has an outcome.

use anyhow::{Result, bail};

use super::job::Job;
use super::outcome::Outcome;
use super::target::Target;
use super::transcript::Transcript;
use crate::agent::claude::history::Event;
use crate::badge::Record;
use crate::state::{Activity, Badge, Millis};
use crate::system;

/// The transcript is written 100 ms late. What is missing from it after this long is not coming.
pub const TRANSCRIPT_LAG: Millis = 3_000;
/// How long a dialog has to stand: another hook may answer it at once.
const DIALOG_DELAY: Millis = 500;
const LINES_SHOWN: usize = 24;

/// Fails with [`Outcome::NeedsYou`] if a dialog stays open.
pub fn for_no_dialog(target: &mut Target) -> Result<Record> {
    let start = system::now();
    loop {
        let record = target.record()?;
        if !is_asking(&record) && record.session.activity() != Some(Activity::InDialog) {
            return Ok(record);
        }
        match (start + DIALOG_DELAY).checked_sub(system::now()) {
            Some(left) => target.sleep(Some(left + 1))?,
            None => bail!(needs_you(target, &record, None)?),
        }
    }
}

pub fn for_rest(target: &mut Target) -> Result<()> {
    while !for_no_dialog(target)?.session.is_at_rest() {
        target.sleep(None)?;
    }
    Ok(())
}

/// The job whose id starts so, or else the last one, even if the transcript has yet to tell of it.
pub fn for_job(target: &mut Target, id: Option<&str>) -> Result<Job> {
    target.refuse_own_session()?;
    // Someone may be typing the next one.
    drop(target.keyboard()?);
    loop {
        let record = target.record()?;
        let moments = record.session.moments();
        let path = target.transcript(&record);
        target.watch(&path);
        let is_expected = id.is_none()
            && moments.prompted >= moments.began
            && moments
                .prompted
                .is_some_and(|at| record.session.in_turn() || system::now() < at + TRANSCRIPT_LAG);
        match (last_job(target, &record, id)?, id) {
            (Some(job), _) if !is_expected => return Ok(job),
            (Some(mut job), _) => {
                job.update(target)?;
                if job.is_current(&record.session) {
                    return Ok(job);
                }
            }
            (None, _) if is_expected => {}
            (None, Some(id)) => bail!("this conversation has no job {id:?}"),
            (None, None) => {
                bail!("this conversation has had no prompt; give it one with `claude-sessions send`")
            }
        }
        target.sleep(Some(TRANSCRIPT_LAG))?;
    }
}

pub fn last_job(target: &Target, record: &Record, id: Option<&str>) -> Result<Option<Job>> {
    let found = Transcript::from_last_start(target.transcript(record), id.unwrap_or_default())?;
    Ok(found.map(|(transcript, start)| Job::new(transcript, vec![start])))
}

pub fn for_outcome(target: &mut Target, job: &mut Job) -> Result<Outcome> {
    follow(target, job, |_, _| Ok(()))
}

/// Tells `each` of the record and the job's new events, whenever either may have changed.
pub fn follow(
    target: &mut Target,
    job: &mut Job,
    mut each: impl FnMut(&Record, Vec<Event>) -> Result<()>,
) -> Result<Outcome> {
    let (start, mut at_rest_since) = (system::now(), None);
    loop {
        let now = system::now();
        let (record, events) = job.update(target)?;
        each(&record, events)?;
        if let Some(outcome) = job.outcome(&record.session) {
            return Ok(outcome);
        }
        at_rest_since = record.session.is_at_rest().then(|| at_rest_since.unwrap_or(now));
        let is_main_threads = record.session.dialog(now).is_some_and(|dialog| dialog.agent.is_none());
        let is_call_missing = is_main_threads && !job.has_open_call();
        let due = match at_rest_since {
            _ if is_asking(&record) && is_call_missing => Some(record.since + TRANSCRIPT_LAG),
            // It may have been answered just before we were started.
            _ if is_asking(&record) => Some(record.since.max(start) + DIALOG_DELAY),
            since => since.map(|since| since + TRANSCRIPT_LAG),
        };
        match due {
            Some(due) if due <= now && is_asking(&record) => return needs_you(target, &record, Some(job)),
            Some(due) if due <= now => return Ok(job.last_outcome(&record.session)),
            _ => target.sleep(due.map(|due| due - now))?,
        }
    }
}

pub fn is_asking(record: &Record) -> bool {
    matches!(record.badge, Some(Badge::Question | Badge::Plan))
}

/// The transcript has the main thread's calls in full. Only the screen has a subagent's, or a form.
fn needs_you(target: &Target, record: &Record, job: Option<&Job>) -> Result<Outcome> {
    let dialog = record.session.dialog(system::now());
    let tool = dialog.and_then(|dialog| dialog.tool.clone());
    let is_main_threads = dialog.is_some_and(|dialog| dialog.agent.is_none());
    let call = job.zip(tool.as_ref()).filter(|_| is_main_threads).and_then(|(job, tool)| job.question(tool));
    let question = match call {
        Some(question) => question,
        None => dialog_on_screen(target)?,
    };
    Ok(Outcome::NeedsYou { tool, question })
}

/// A dialog starts at a rule, and may end with one.
pub fn dialog_on_screen(target: &Target) -> Result<String> {
    let screen = target.pane.server.text_of(target.pane.id)?;
    let dialog = screen.rsplit("\n─").find_map(|part| Some(part.split_once('\n')?.1));
    Ok(last_lines(dialog.unwrap_or(&screen)))
}

/// Without the rules that Claude Code draws.
pub fn last_lines(screen: &str) -> String {
    let lines: Vec<&str> = screen.lines().filter(|line| !line.starts_with(['─', '╌'])).collect();
    lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n")
}
