//! `events`: what a session does, as JSON Lines.

use std::collections::HashMap;
use std::io::{self, Write};

use anyhow::Result;
use serde_json::{Value, json};

use super::job::Job;
use super::outcome::{Outcome, Report};
use super::target::Target;
use super::transcript::{Role, Transcript};
use super::{Name, wait};
use crate::agent::claude::history::{Event, EventKind};
use crate::badge::Record;
use crate::state::Badge;
use crate::{system, text};

/// A tool's input and output can be whole files.
const LONGEST_SUMMARY: usize = 200;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    session: Name,
    /// Go on until the session ends, or with --job until the job has an outcome
    #[arg(short, long)]
    follow: bool,
    /// The job whose id starts so, in place of the last
    #[arg(long, value_name = "ID")]
    job: Option<String>,
}

pub fn run(Arguments { session, follow, job: id }: Arguments) -> Result<u8> {
    let mut target = Target::find(&session.name, None)?;
    let mut printer = Printer::default();
    let mut job = match &id {
        Some(id) => Some(wait::for_job(&mut target, Some(id))?),
        None if follow => {
            let ended = follow_session(&mut target, &mut printer);
            return Report::new(&target, None, ended)
                .and_then(|_| printer.state("gone", system::now()))
                .map(|()| 0);
        }
        None => target.record().and_then(|record| wait::last_job(&target, &record, None))?,
    };
    match &mut job {
        Some(job) if follow => return Ok(printer.follow(&mut target, job)?.outcome.exit_code()),
        Some(job) => {
            let (record, events) = job.update(&mut target)?;
            printer.job = Some(job.id.clone());
            printer.progress(&record, events)?;
            if let Some(outcome) = job.outcome(&record.session) {
                printer.result(&Report::new(&target, Some(job), Ok(outcome))?)?;
            }
        }
        None => printer.progress(&target.record()?, Vec::new())?,
    }
    Ok(0)
}

/// From the last prompt on, and on through `/clear`.
fn follow_session(target: &mut Target, printer: &mut Printer) -> Result<Outcome> {
    let path = target.record().map(|record| target.transcript(&record))?;
    let (mut transcript, mut entries) = match Transcript::from_last_start(path.clone(), "")? {
        Some((transcript, start)) => (transcript, vec![start]),
        None => (Transcript::from_start(path), Vec::new()),
    };
    loop {
        let record = target.record()?;
        if target.transcript(&record) != transcript.path() {
            transcript = Transcript::from_start(target.transcript(&record));
        }
        target.watch(transcript.path());
        entries.extend(transcript.read()?);
        for entry in entries.drain(..) {
            if entry.role == Role::Prompt {
                printer.job = Some(entry.id);
            }
            entry.events.into_iter().try_for_each(|event| printer.event(event))?;
        }
        printer.progress(&record, Vec::new())?;
        target.sleep(None)?;
    }
}

#[derive(Default)]
pub struct Printer {
    job: Option<String>,
    state: &'static str,
    /// The names of the tools that are running, by the id of the call.
    tools: HashMap<String, Option<String>>,
}

impl Printer {
    /// Ends with the job's `result`.
    pub fn follow(&mut self, target: &mut Target, job: &mut Job) -> Result<Report> {
        self.job = Some(job.id.clone());
        let outcome = wait::follow(target, job, |record, events| self.progress(record, events));
        let report = Report::new(target, Some(job), outcome)?;
        self.result(&report).map(|()| report)
    }

    pub fn result(&self, report: &Report) -> Result<()> {
        let mut fields = serde_json::to_value(report)?;
        if report.outcome.exit_code() != 0 {
            fields["message"] = report.message().into();
        }
        self.line("result", None, fields)
    }

    fn progress(&mut self, record: &Record, events: Vec<Event>) -> Result<()> {
        events.into_iter().try_for_each(|event| self.event(event))?;
        self.state(record.badge.map_or("idle", Badge::name), record.since)
    }

    fn state(&mut self, state: &'static str, since: u64) -> Result<()> {
        if std::mem::replace(&mut self.state, state) == state {
            return Ok(());
        }
        self.line("state", Some(since as i64 / 1000), json!({ "state": state }))
    }

    fn event(&mut self, Event { kind, time, text, tool, tool_use_id, failed }: Event) -> Result<()> {
        let (call, summary) = (tool_use_id.unwrap_or_default(), text::fit(&text, LONGEST_SUMMARY));
        let (name, fields) = match kind {
            EventKind::Thinking => return Ok(()),
            EventKind::Prompt => ("prompt", json!({ "summary": summary })),
            EventKind::Reply => ("text", json!({ "text": text })),
            EventKind::Notice => ("notice", json!({ "summary": summary })),
            EventKind::Error => ("error", json!({ "summary": summary })),
            EventKind::Tool => {
                self.tools.insert(call.clone(), tool.clone());
                ("tool_start", json!({ "call": call, "tool": tool, "summary": summary }))
            }
            EventKind::Result => {
                let tool = self.tools.remove(&call).flatten();
                ("tool_end", json!({ "call": call, "tool": tool, "summary": summary, "failed": failed }))
            }
        };
        self.line(name, time, fields)
    }

    fn line(&self, event: &str, time: Option<i64>, mut fields: Value) -> Result<()> {
        fields["event"] = event.into();
        fields["time"] = time.unwrap_or(system::now() as i64 / 1000).into();
        fields["job"] = self.job.clone().into();
        Ok(writeln!(io::stdout(), "{fields}")?)
    }
}
