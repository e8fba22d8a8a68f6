//! `popup`: any of our commands, in front of the user's work.

use std::env;
use std::io;

use anyhow::Result;

use crate::badge::Pane;
use crate::sessions::core::launch::environment::POPUP;
use crate::tmux::Server;
use crate::tmux::workspace::popup;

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
    open(&Pane::find_or_current(&Server::current(), target.as_deref())?, &command)
}

pub fn open(over: &Pane, command: &[String]) -> Result<u8> {
    let program = env::current_exe()?.to_string_lossy().into_owned();
    // The command sees the pane as its own, so that "here" means the same in a popup.
    let start = ["env".into(), format!("{POPUP}=1"), format!("TMUX_PANE={}", over.id), program];
    popup::open(&over.server, over.id, "claude-sessions", &[&start, command].concat())?;
    Ok(0)
}

pub fn is_inside() -> bool {
    env::var_os(POPUP).is_some()
}

/// A popup closes with its command, so one that has only printed must wait to be read.
pub fn hold() {
    if is_inside() {
        eprint!("\nPress Enter to close.");
        let _ = io::stdin().read_line(&mut String::new());
    }
}

pub fn hold_on_error(result: Result<u8>) -> Result<u8> {
    if result.is_ok() || !is_inside() {
        return result;
    }
    let code = crate::exit::code("claude-sessions", result);
    hold();
    Ok(code)
}
