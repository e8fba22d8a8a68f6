//! `relay`: one turn of another agent's conversation, for the Pi extension. The prompt is on stdin, and what comes
//! of it is printed as `events` does.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use uuid::Builder;

use super::event_lines::EventPrinter;
use crate::agent::claude::flags;
use crate::agent::claude::history::{self, stable_hash};
use crate::agent::claude::prompt::Prompt;
use crate::sessions::core::drive::{self, Deadline, Driver, Outcome, Report, input, wait};
use crate::sessions::core::end::end;
use crate::sessions::core::launch::ready::{self, Start};
use crate::sessions::core::launch::{Launch, Options};
use crate::sessions::core::session::{Session, short_id};
use crate::sessions::core::{live, servers, start};

const START_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Arguments {
    /// The caller's id for its conversation
    #[arg(long)]
    conversation: String,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    Turn {
        model: String,
        /// Someone is there to answer a dialog, so go on after `needs_you`
        #[arg(long)]
        attended: bool,
    },
    Abort,
    /// End the session unless it is at work. The next turn resumes it
    Close,
}

pub fn run(Arguments { conversation, action }: Arguments) -> Result<u8> {
    let id = session_id(&conversation);
    let running = live::list().into_iter().find(|session| session.id == id);
    match (action, running) {
        (Action::Turn { model, attended }, running) => {
            let prompt = Prompt::new(&input::read("-".into(), Deadline::default())?, false)?;
            return turn(&mut driver(session_with_model(&id, &model, running)?)?, &prompt, attended);
        }
        (Action::Abort, Some(session)) => drive::interrupt(&mut driver(session)?)?,
        (Action::Close, Some(session)) if driver(session.clone())?.progress()?.is_at_rest => end(&session)?,
        _ => {}
    }
    Ok(0)
}

fn driver(session: Session) -> Result<Driver> {
    Driver::new(session, Deadline::default())
}

/// The same for each turn of a conversation, so that nothing has to be stored.
fn session_id(conversation: &str) -> String {
    let half = |salt| u128::from(stable_hash(&format!("{conversation}{salt}")));
    let bits = half("relay") << 64 | half("session");
    Builder::from_random_bytes(bits.to_be_bytes()).into_uuid().to_string()
}

/// Another model takes a restart, because `/model` would change the user's default.
fn session_with_model(id: &str, model: &str, running: Option<Session>) -> Result<Session> {
    let name = format!("pi-{model}-{}", short_id(id));
    match running {
        Some(session) if session.label() == name => return Ok(session),
        Some(session) => {
            wait::for_rest(&mut driver(session.clone())?)?;
            end(&session)?;
        }
        None => {}
    }
    let mut options = Options::configured()?;
    options.name = Some(name);
    options.model = Some(model.into());
    let mut launch = Launch::new(Path::new("."), options)?;
    match history::locate(id) {
        Some(_) => launch.resume = Some(id.into()),
        None => launch.arguments = vec![flags::session_id(id)],
    }
    let pane = start::start(&launch, &servers::for_new_sessions())?;
    let attach = servers::attach_hint(&pane);
    match ready::wait(&pane, START_TIMEOUT)? {
        Start::Ready(session) => Ok(*session),
        Start::Asks(screen) => bail!("Claude Code waits for your answer; give it with `{attach}`:\n{screen}"),
        Start::TimedOut(screen) => bail!("Claude Code is not ready; see `{attach}`:\n{screen}"),
    }
}

fn turn(driver: &mut Driver, prompt: &Prompt, is_attended: bool) -> Result<u8> {
    let mut printer = EventPrinter::default();
    let mut job = match drive::submit(driver, prompt) {
        Ok(job) => job.context("the prompt started no job")?,
        Err(error) => {
            let report = Report::new(driver, None, Err(error));
            return printer.result(&report).map(|()| report.outcome.exit_code());
        }
    };
    loop {
        let outcome = printer.follow_job(driver, &mut job)?.outcome;
        if !is_attended || !matches!(outcome, Outcome::NeedsYou(_)) {
            return Ok(outcome.exit_code());
        }
        let asked = driver.progress()?.since;
        while driver.progress().map(|progress| progress.is_asking && progress.since == asked)? {
            driver.sleep(None)?;
        }
    }
}
