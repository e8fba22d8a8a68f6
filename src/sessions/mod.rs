//! `claude-sessions`: a folder a feature, each with its own subcommands.

pub mod activity;
pub mod config;
pub mod drive;
pub mod layout;
pub mod live;
pub mod manage;
pub mod monitor;
pub mod picker;
pub mod ralph;
pub mod tui;

use clap::Parser;

/// Start, find, drive and watch Claude Code sessions in tmux
#[derive(Parser)]
#[command(name = "claude-sessions", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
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
}

pub fn run() -> anyhow::Result<u8> {
    match Cli::parse().command {
        Command::Manage(command) => command.run(),
        Command::Picker(command) => command.run(),
        Command::Drive(command) => command.run(),
        Command::Monitor(command) => command.run(),
        Command::Activity(command) => command.run(),
        Command::Layout(command) => command.run(),
        Command::Ralph(command) => command.run(),
    }
}
