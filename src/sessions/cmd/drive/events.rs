//! `events`: what one session or all sessions do, as JSON Lines.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};

use super::event_lines::EventPrinter;
use crate::agent::claude::history::LineRole;
use crate::sessions::core::drive::{
    Deadline, Driver, Job, Progress, Report, Transcript, TranscriptLine, wait,
};
use crate::sessions::core::session::Session;
use crate::sessions::core::watch::Watcher;
use crate::sessions::core::{live, resolve};

/// No file changes when Claude Code goes from one question of several to the next.
const QUESTION_INTERVAL: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Arguments {
    /// A session's name, id prefix or pane. It may be closed [default: all live sessions]
    name: Option<String>,
    /// Go on until the session ends, or with --job until the job has an outcome
    #[arg(short, long)]
    follow: bool,
    /// The job whose id starts so, in place of the last
    #[arg(long, value_name = "ID", requires = "name")]
    job: Option<String>,
}

pub fn run(Arguments { name, follow, job }: Arguments) -> Result<u8> {
    let Some(name) = name else {
        if follow {
            return follow_sessions(None);
        }
        return live::list().iter().try_for_each(|session| print_job(session, None).map(drop)).map(|()| 0);
    };
    let session = resolve::live_or_closed(&name)?;
    match job.as_deref() {
        Some(id) if follow && session.process.is_some() => {
            let mut driver = Driver::new(session, Deadline::default())?;
            let mut job = wait::for_job(&mut driver, Some(id))?;
            Ok(EventPrinter::default().follow_job(&mut driver, &mut job)?.outcome.exit_code())
        }
        None if follow && session.process.is_some() => follow_sessions(Some(session)),
        id => print_job(&session, id).map(|code| if follow && id.is_some() { code } else { 0 }),
    }
}

/// Prints the job so far, the state, and the job's result if it has one. Returns that result's exit code.
fn print_job(session: &Session, id: Option<&str>) -> Result<u8> {
    let mut printer = EventPrinter::default();
    let found = Job::find(&session.transcript, id)?;
    let mut job = match (found, id) {
        (None, None) => return printer.state(session).map(|()| 0),
        (found, id) => {
            found.with_context(|| format!("this conversation has no job {:?}", id.unwrap_or_default()))?
        }
    };
    job.read()?;
    let progress = Progress::read(session);
    printer.job = Some(job.id.clone());
    printer.events(session, job.advance(progress.as_ref()))?;
    printer.state(session)?;
    let outcome = match progress {
        Some(progress) => job.outcome(&progress),
        None => session.process.is_none().then(|| job.final_outcome(None)),
    };
    let Some(outcome) = outcome else { return Ok(0) };
    let report = Report::of_session(session, Some(&job), outcome);
    printer.result(&report).map(|()| report.outcome.exit_code())
}

/// Follows one session until it ends, or else all sessions, present and future, for ever.
fn follow_sessions(only: Option<Session>) -> Result<u8> {
    let (sender, changes) = mpsc::channel();
    let watcher = Watcher::new(move |paths| drop(sender.send(paths)));
    let mut followers: BTreeMap<u32, Follower> = BTreeMap::new();
    let mut watched = Vec::new();
    let mut is_list_stale = true;
    loop {
        if is_list_stale {
            let is_wanted =
                |session: &Session| only.as_ref().is_none_or(|only| only.process == session.process);
            let sessions: Vec<Session> = live::list().into_iter().filter(is_wanted).collect();
            update_followers(&mut followers, sessions)?;
            if only.is_some() && followers.is_empty() {
                return Ok(0);
            }
        }
        for follower in followers.values_mut() {
            follower.print_news()?;
        }
        let transcripts: Vec<PathBuf> =
            followers.values().map(|it| it.transcript.path().to_owned()).collect();
        let wanted = [live::watch_paths(), transcripts.clone()].concat();
        if wanted != watched {
            watcher.set(wanted.clone());
            watched = wanted;
        }
        let is_asking = followers.values().any(|follower| follower.printer.is_asking());
        let first = changes.recv_timeout(if is_asking { QUESTION_INTERVAL } else { Duration::MAX });
        let changed: Vec<PathBuf> = first.into_iter().chain(changes.try_iter()).flatten().collect();
        is_list_stale = changed.iter().any(|path| !transcripts.contains(path));
    }
}

fn update_followers(followers: &mut BTreeMap<u32, Follower>, sessions: Vec<Session>) -> Result<()> {
    let mut unlisted = std::mem::take(followers);
    for session in sessions {
        let pid = session.live_process()?.pid;
        let follower = match unlisted.remove(&pid) {
            Some(follower) => follower.with_session(session)?,
            None => Follower::new(session)?,
        };
        followers.insert(pid, follower);
    }
    for (pid, mut follower) in unlisted {
        // A session can be missing from one listing, for example while its tmux server does not answer.
        if Progress::read(&follower.session).is_some() && follower.session.live_process()?.is_alive() {
            followers.insert(pid, follower);
        } else {
            follower.print_lines()?;
            follower.printer.gone()?;
        }
    }
    Ok(())
}

struct Follower {
    session: Session,
    transcript: Transcript,
    unprinted: Vec<TranscriptLine>,
    printer: EventPrinter,
}

impl Follower {
    /// Starts at the last prompt.
    fn new(session: Session) -> Result<Self> {
        let (transcript, unprinted) = match Transcript::at_job(&session.transcript, None)? {
            Some((transcript, prompt)) => (transcript, vec![prompt]),
            None => (Transcript::at_start(&session.transcript), Vec::new()),
        };
        Ok(Self { session, transcript, unprinted, printer: EventPrinter::default() })
    }

    /// `/clear` and `/resume` give the process another conversation.
    fn with_session(mut self, session: Session) -> Result<Self> {
        if session.id == self.session.id {
            return Ok(Self { session, ..self });
        }
        self.print_lines()?;
        Ok(Self { printer: self.printer, ..Self::new(session)? })
    }

    fn print_news(&mut self) -> Result<()> {
        self.print_lines()?;
        self.printer.state(&self.session)
    }

    fn print_lines(&mut self) -> Result<()> {
        self.unprinted.extend(self.transcript.read()?);
        for line in self.unprinted.drain(..) {
            if line.role == LineRole::Prompt {
                self.printer.job = Some(line.id);
            }
            self.printer.events(&self.session, line.events)?;
        }
        Ok(())
    }
}
