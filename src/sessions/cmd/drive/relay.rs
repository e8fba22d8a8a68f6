//! `relay`: one turn of another agent's conversation, for the Pi extension. The prompt is on stdin, and what comes
//! of it is printed as `events` does.

use std::env;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use uuid::Builder;

use super::events::Printer;
use super::outcome::{Outcome, Report};
use super::prompt::{self, Prompt};
use super::target::Target;
use super::{deliver, wait};
use crate::agent::claude::history::{self, stable_hash};
use crate::sessions::core::end::end;
use crate::sessions::core::live;
use crate::sessions::core::session::{Session, short_id};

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
    let running = live::list().into_iter().find(|live| live.id == id);
    match (action, running) {
        (Action::Turn { model, attended }, running) => {
            let prompt = Prompt::new(&prompt::read("-".into())?, false)?;
            provide(&id, &model, running)?;
            return turn(&mut Target::find(&id, None)?, &prompt, attended);
        }
        (Action::Abort, Some(_)) => deliver::interrupt(&mut Target::find(&id, None)?)?,
        (Action::Close, Some(live)) if Target::find(&id, None)?.record()?.session.is_at_rest() => {
            end(&live)?;
        }
        _ => {}
    }
    Ok(0)
}

/// The same for each turn of a conversation, so that nothing has to be stored.
fn session_id(conversation: &str) -> String {
    let half = |salt| u128::from(stable_hash(&format!("{conversation}{salt}")));
    let bits = half("relay") << 64 | half("session");
    Builder::from_random_bytes(bits.to_be_bytes()).into_uuid().to_string()
}

/// Another model takes a restart, because `/model` would change the user's default.
fn provide(id: &str, model: &str, running: Option<Session>) -> Result<()> {
    let name = format!("pi-{model}-{}", short_id(id));
    match running {
        Some(live) if live.label() == name => return Ok(()),
        Some(live) => {
            wait::for_rest(&mut Target::find(id, None)?)?;
            end(&live)?;
        }
        None => {}
    }
    let mut new = Command::new(env::current_exe()?);
    new.args(["new", ".", "--detach", &format!("--name={name}"), &format!("--model={model}")]);
    match history::locate(id) {
        Some(_) => new.args(["--resume", id]),
        None => new.args(["--", "--session-id", id]),
    };
    let output = new.stdin(Stdio::null()).output().context("cannot start a session")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}", complaint.trim().trim_start_matches("claude-sessions: "));
    Ok(())
}

fn turn(target: &mut Target, prompt: &Prompt, is_attended: bool) -> Result<u8> {
    let mut printer = Printer::default();
    let mut job = match deliver::send(target, prompt) {
        Ok(job) => job.context("the prompt started no job")?,
        Err(error) => {
            let report = Report::new(target, None, Err(error))?;
            return printer.result(&report).map(|()| report.outcome.exit_code());
        }
    };
    loop {
        let outcome = printer.follow(target, &mut job)?.outcome;
        if !is_attended || !matches!(outcome, Outcome::NeedsYou { .. }) {
            return Ok(outcome.exit_code());
        }
        let asked = target.record()?.since;
        while target.record().map(|record| wait::is_asking(&record) && record.since == asked)? {
            target.sleep(None)?;
        }
    }
}
