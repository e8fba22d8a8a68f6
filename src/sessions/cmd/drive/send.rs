//! `send`.

use anyhow::Result;

use super::wait::WaitOptions;
use crate::agent::claude::prompt::Prompt;
use crate::sessions::core::drive::{self, Outcome, Report, input, wait};

#[derive(clap::Args)]
pub struct Arguments {
    /// A session's name, id prefix or pane
    name: String,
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
    options: WaitOptions,
}

pub fn run(Arguments { name, text, wait, command, options }: Arguments) -> Result<u8> {
    let deadline = options.deadline();
    let prepare =
        || Ok((Prompt::new(&input::read(text, deadline)?, command)?, options.driver(&name, deadline)?));
    let (prompt, mut driver) = match prepare() {
        Ok(prepared) => prepared,
        Err(error) => return Report::before_start(error).print(options.json),
    };
    let mut job = None;
    let outcome = drive::submit(&mut driver, &prompt).and_then(|started| {
        job = started;
        match &mut job {
            Some(job) if wait => wait::for_outcome(&mut driver, job),
            // A command such as /status answers with a dialog, which would refuse the next prompt.
            None if wait => wait::for_no_dialog(&mut driver).map(|_| Outcome::Accepted),
            _ => Ok(Outcome::Accepted),
        }
    });
    Report::new(&driver, job.as_ref(), outcome).print(options.json)
}
