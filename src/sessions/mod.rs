//! `claude-sessions`: a folder a feature, each with its own subcommands.

mod cmd;
mod core;
mod ui;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use self::cmd::{activity, drive, layout, manage, monitor, picker, ralph};
pub use self::core::config;
use crate::manual;

/// Start, find, drive and watch Claude Code sessions in tmux
///
/// With no command, it goes to this folder's session, and starts one if there is none.
#[derive(Parser)]
#[command(name = "claude-sessions", version)]
struct Cli {
    /// Use the server of claude-sessions, even inside tmux
    #[arg(long)]
    isolated: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Manage(manage::Command),
    #[command(flatten)]
    Picker(picker::Command),
    #[command(flatten)]
    Drive(drive::Command),
    #[command(flatten)]
    Monitor(monitor::Command),
    #[command(flatten)]
    Activity(activity::Command),
    #[command(flatten)]
    Layout(layout::Command),
    #[command(flatten)]
    Ralph(ralph::Command),
    #[command(flatten)]
    Manual(manual::Command),
}

pub fn run() -> Result<u8> {
    let Cli { isolated, command } = Cli::parse();
    manage::hold_on_error(match command {
        None => manage::start_or_attach(isolated),
        Some(command) => dispatch(command, isolated),
    })
}

fn dispatch(command: Command, isolated: bool) -> Result<u8> {
    match command {
        Command::Manage(manage::Command::Ls(list)) if list.watch => picker::run_default(),
        Command::Manage(command) => command.run(isolated),
        Command::Picker(command) => command.run(),
        Command::Drive(command) => command.run(),
        Command::Monitor(command) => command.run(),
        Command::Activity(command) => command.run(),
        Command::Layout(command) => command.run(),
        Command::Ralph(command) => command.run(),
        Command::Manual(command) => command.run(Cli::command()),
    }
}
