//! Driving a session from a script or another agent. The pane's record says when a turn is over, the transcript
//! says what was said, and the screen is read only to make typing safe.

mod deliver;
mod events;
mod input_box;
mod job;
mod outcome;
mod prompt;
mod relay;
mod target;
mod transcript;
mod wait;

use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;
use outcome::{Outcome, Report};
use prompt::Prompt;
use target::Target;

use crate::exit;
use crate::sessions::core::resolve;
use crate::tmux::input;

const EXIT_CODES: &str = "\
Exit codes:
  0 answered   3 session gone   5 API error     124 timed out
  1 error      4 needs you      6 interrupted";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Give a session a prompt, once it has finished what it is doing
    #[command(after_help = EXIT_CODES)]
    Send(Send),
    /// Wait for the answer to a session's last prompt
    #[command(after_help = EXIT_CODES)]
    Wait(Wait),
    /// Add a message to the running turn
    Steer {
        #[command(flatten)]
        session: Name,
        /// The message, or - to read it from stdin
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Stop the running turn, as Esc does
    Interrupt(Name),
    /// Print a session's screen
    Capture {
        #[command(flatten)]
        session: Name,
        /// Only the last N lines, reaching into tmux's history if need be
        #[arg(long, value_name = "N")]
        lines: Option<u32>,
    },
    /// Print a session's state and tool calls as JSON Lines
    Events(events::Arguments),
    #[command(hide = true)]
    Relay(relay::Arguments),
}

#[derive(clap::Args)]
pub struct Name {
    /// A session's name, id prefix or pane
    name: String,
}

#[derive(clap::Args)]
pub struct Send {
    #[command(flatten)]
    session: Name,
    /// The prompt, or - to read it from stdin
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// Wait for the final answer, and print it in place of the job's id
    #[arg(short, long)]
    wait: bool,
    /// Let a leading / or ! run a command
    #[arg(long)]
    command: bool,
    #[command(flatten)]
    reporting: Reporting,
}

#[derive(clap::Args)]
pub struct Wait {
    #[command(flatten)]
    session: Name,
    /// The job whose id starts so, in place of the last
    #[arg(long, value_name = "ID")]
    job: Option<String>,
    #[command(flatten)]
    reporting: Reporting,
}

#[derive(clap::Args)]
struct Reporting {
    /// Give up after this long. Claude carries on
    #[arg(long, value_name = "SECONDS", value_parser = exit::parse_timeout)]
    timeout: Option<Duration>,
    /// Print the outcome as one JSON object
    #[arg(long)]
    json: bool,
}

impl Command {
    pub fn run(self) -> Result<u8> {
        match self {
            Self::Send(arguments) => send(arguments),
            Self::Wait(arguments) => wait(arguments),
            Self::Steer { session, text } => {
                let prompt = Prompt::new(&prompt::read(text)?, false)?;
                act(&session, |target| deliver::steer(target, &prompt))
            }
            Self::Interrupt(session) => act(&session, deliver::interrupt),
            Self::Capture { session, lines } => capture(&session, lines),
            Self::Events(arguments) => events::run(arguments),
            Self::Relay(arguments) => relay::run(arguments),
        }
    }
}

fn send(Send { session, text, wait, command, reporting }: Send) -> Result<u8> {
    let prompt = Prompt::new(&prompt::read(text)?, command)?;
    let mut target = Target::find(&session.name, reporting.timeout)?;
    let mut job = None;
    let outcome = deliver::send(&mut target, &prompt).and_then(|sent| {
        job = sent;
        match &mut job {
            Some(job) if wait => wait::for_outcome(&mut target, job),
            // A command such as /status answers with a dialog, which would refuse the next prompt.
            None if wait => wait::for_no_dialog(&mut target).map(|_| Outcome::Accepted),
            _ => Ok(Outcome::Accepted),
        }
    });
    Report::new(&target, job.as_ref(), outcome)?.print(reporting.json)
}

fn wait(Wait { session, job: id, reporting }: Wait) -> Result<u8> {
    let mut target = Target::find(&session.name, reporting.timeout)?;
    let mut job = None;
    let outcome = wait::for_job(&mut target, id.as_deref())
        .and_then(|found| wait::for_outcome(&mut target, job.insert(found)));
    Report::new(&target, job.as_ref(), outcome)?.print(reporting.json)
}

fn act(session: &Name, action: impl FnOnce(&mut Target) -> Result<()>) -> Result<u8> {
    let mut target = Target::find(&session.name, None)?;
    let outcome = action(&mut target).map(|()| Outcome::Accepted);
    Report::new(&target, None, outcome)?.print(false)
}

fn capture(session: &Name, lines: Option<u32>) -> Result<u8> {
    let pane = target::pane_of(&resolve::live(&session.name)?)?;
    let text = input::text(&pane.server, pane.id, lines.unwrap_or(0))?;
    let all: Vec<&str> = text.trim_end().lines().map(str::trim_end).collect();
    let first = lines.map_or(0, |count| all.len().saturating_sub(count as usize));
    for line in &all[first..] {
        writeln!(io::stdout(), "{line}")?;
    }
    Ok(0)
}
