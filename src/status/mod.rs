//! `claude-status`: a file a command.

mod cli;
mod hook;
mod refresh;
mod setup;
mod verb;

use std::ffi::OsString;

use anyhow::Result;

pub fn run(arguments: Vec<OsString>) -> Result<u8> {
    // A hook neither pays for the argument parser nor fails on what a newer hooks.json passes it.
    if arguments.get(1).is_some_and(|command| command == "hook") {
        hook::run();
        return Ok(0);
    }
    cli::run(arguments)
}
