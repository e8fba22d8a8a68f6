//! `new --prompt`, where `new` itself cannot wait: a helper sends the prompt once the session is ready.

use std::env;
use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::badge::Pane;
use crate::sessions::core::drive::{self, Outcome};
use crate::sessions::core::launch::ready::{self, Start};
use crate::state::Millis;
use crate::system::{Sleeper, spawn};
use crate::tmux::Server;

const MOST_FAILURES: u32 = 5;
const START_TIMEOUT: Duration = Duration::from_secs(5);
/// No file changes when a dialog closes that only the screen showed.
const LONGEST_SLEEP: Millis = 2_000;

/// The prompt goes to the helper through a pipe, so that it is in no file and on no command line.
pub fn send_later(pane: &Pane, prompt: &str) -> Result<()> {
    let mut command = Command::new(env::current_exe()?);
    command.args(["first-prompt", &pane.id.to_string()]).envs([pane.server.variable(pane.server_pid)]);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut helper = spawn::detach(&mut command).spawn().context("cannot send the prompt")?;
    helper.stdin.take().context("the helper has no input")?.write_all(prompt.as_bytes())?;
    Ok(())
}

/// The helper. It has no terminal, so it reports a failure in tmux's status line.
pub fn run(pane: &str) -> Result<u8> {
    let prompt = io::read_to_string(io::stdin())?;
    let pane = Pane::find(&Server::current(), pane)?;
    if let Err(error) = send(&pane, &prompt) {
        pane.server.message(None, &format!("claude-sessions: the first prompt was not sent: {error:#}"))?;
    }
    Ok(0)
}

fn send(pane: &Pane, prompt: &str) -> Result<()> {
    let mut sleeper = Sleeper::new(&[pane.server.pane(pane.id)?.pid]);
    let mut failures = 0;
    loop {
        for file in pane.record_files() {
            sleeper.watch(&file);
        }
        if let Start::Ready(session) = ready::wait(pane, START_TIMEOUT)? {
            let report = drive::send(&session, prompt, None);
            if report.sent {
                return Ok(());
            }
            // Nothing was submitted, so it is safe to try again. A dialog can follow the first one, or still be closing.
            failures += u32::from(!matches!(report.outcome, Outcome::NeedsYou(_)));
            ensure!(failures < MOST_FAILURES, report.message());
        }
        sleeper.sleep(None, Some(LONGEST_SLEEP));
    }
}
