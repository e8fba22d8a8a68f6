//! The commands with which a script or another agent drives a session.

mod event_lines;
mod events;
mod relay;
mod send;
mod wait;

use std::io::{self, Write};

use anyhow::Result;

use crate::agent::claude::prompt::Prompt;
use crate::sessions::core::drive::{self, Answer, Deadline, Driver, Leftover, Outcome, Report, input};
use crate::sessions::core::resolve;
use crate::tmux;

const EXIT_CODES: &str = "\
Exit codes:
  0 answered   3 session gone   5 API error     124 timed out
  1 error      4 needs you      6 interrupted";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Give a session a prompt, once it has finished what it is doing
    #[command(after_help = EXIT_CODES)]
    Send(send::Arguments),
    /// Wait for the answer to a session's last prompt
    #[command(after_help = EXIT_CODES)]
    Wait(wait::Arguments),
    /// Answer the dialog that a session waits at
    Answer {
        /// A session's name, id prefix or pane
        name: String,
        /// yes (this once), no, a choice's number, several such as 1,3, or text. - reads text from stdin
        #[arg(allow_hyphen_values = true)]
        answer: String,
        /// Answer only the dialog that has this id, as `ls --json` gives it
        #[arg(long, value_name = "ID")]
        id: Option<String>,
        /// Take the answer as text, even if it is yes, no or a number
        #[arg(long)]
        text: bool,
    },
    /// Add a message to the running turn
    Steer {
        /// A session's name, id prefix or pane
        name: String,
        /// The message, or - to read it from stdin
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Stop the running turn and close any dialog, as Esc does
    Interrupt {
        /// A session's name, id prefix or pane
        name: String,
    },
    /// Print a session's screen
    Capture {
        /// A session's name, id prefix or pane
        name: String,
        /// Only the last N lines, reaching into tmux's history if need be
        #[arg(long, value_name = "N")]
        lines: Option<u32>,
    },
    /// Print the state, tool calls and questions of sessions as JSON Lines
    Events(events::Arguments),
    #[command(hide = true)]
    Relay(relay::Arguments),
    #[command(hide = true)]
    ClearBox {
        session_id: String,
        #[command(flatten)]
        leftover: Leftover,
    },
}

impl Command {
    pub fn run(self) -> Result<u8> {
        match self {
            Self::Send(arguments) => send::run(arguments),
            Self::Wait(arguments) => wait::run(arguments),
            Self::Answer { name, answer, id, text } => {
                let is_text = text || answer == "-";
                let words = input::read(answer, Deadline::default())?;
                let answer = if is_text { Answer::Text(words) } else { Answer::parse(&words) };
                drive::answer(&drive::find_session(&name)?, id.as_deref(), &answer).map(|()| 0)
            }
            Self::Steer { name, text } => {
                let prompt = Prompt::new(&input::read(text, Deadline::default())?, false)?;
                act_on(&name, |driver| drive::steer(driver, &prompt))
            }
            Self::Interrupt { name } => act_on(&name, drive::interrupt),
            Self::Capture { name, lines } => capture(&name, lines),
            Self::Events(arguments) => events::run(arguments),
            Self::Relay(arguments) => relay::run(arguments),
            Self::ClearBox { session_id, leftover } => {
                drive::finish_clearing(&session_id, &leftover).map(|()| 0)
            }
        }
    }
}

fn act_on(name: &str, action: impl FnOnce(&mut Driver) -> Result<()>) -> Result<u8> {
    let mut driver = Driver::find(name, Deadline::default())?;
    let outcome = action(&mut driver).map(|()| Outcome::Accepted);
    Report::new(&driver, None, outcome).print(false)
}

fn capture(name: &str, lines: Option<u32>) -> Result<u8> {
    let session = resolve::live(name)?;
    // A Ralph loop takes no keys, but has a screen.
    let pane = session.pane.as_ref().map_or_else(|| session.interactive_pane(), Ok)?;
    let text = tmux::input::text(&pane.server, pane.id, lines.unwrap_or(0))?;
    let all: Vec<&str> = text.trim_end().lines().map(str::trim_end).collect();
    let first = lines.map_or(0, |count| all.len().saturating_sub(count as usize));
    for line in &all[first..] {
        writeln!(io::stdout(), "{line}")?;
    }
    Ok(0)
}
