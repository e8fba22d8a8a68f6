//! `popup`: any of our commands, in front of the user's work.

use anyhow::Result;

use crate::badge::Pane;
use crate::sessions::core::{popup, resolve};
use crate::tmux::Server;

#[derive(clap::Args)]
pub struct Arguments {
    /// The pane that the command is run for [default: this one]
    #[arg(short = 't', long = "pane", value_name = "PANE")]
    target: Option<String>,
    /// Such as `pick`, or `ls --all`
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    command: Vec<String>,
}

pub fn run(Arguments { target, command }: Arguments) -> Result<u8> {
    // A popup opens where the user is, whichever server its command is about.
    let pane = match (Server::surrounding(), &target) {
        (None, Some(target)) => resolve::pane(target)?,
        _ => Pane::find_or_current(&Server::current(), target.as_deref())?,
    };
    popup::open(&pane, &command)
}
