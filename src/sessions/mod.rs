//! `claude-sessions`: its command line. The commands are in `cmd`, and what they share is in `core` and `ui`.

mod cmd;
mod core;
mod ui;

use std::path::PathBuf;

use anyhow::Result;
use clap::{CommandFactory, Parser};

pub use self::core::config;
use self::core::{popup, restore, servers};
use crate::manual;

/// Start, find, drive and watch Claude Code sessions in tmux
///
/// With no command, it goes to this folder's session, and starts one if there is none.
#[derive(Parser)]
#[command(name = "claude-sessions", version)]
struct Cli {
    /// Use only the server of claude-sessions, even inside tmux
    #[arg(long, global = true, display_order = 100)]
    isolated: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Start a session, or resume a conversation
    New(cmd::new::Arguments),
    /// List the sessions
    #[command(alias = "list")]
    Ls(cmd::ls::Arguments),
    /// Search, preview, answer and open conversations, live or closed
    Pick(cmd::picker::Arguments),
    /// Find the conversations in which something was said
    Search(cmd::search::Arguments),
    /// Go to a session, resuming it if it is closed
    Attach(cmd::attach::Arguments),
    /// End sessions, and keep their conversations
    Kill(cmd::kill::Arguments),
    /// Hide conversations from the lists, ending a live one first
    Archive(cmd::archive::Arguments),
    /// Show archived conversations in the lists again
    Unarchive(cmd::archive::Selection),
    /// Bring back the sessions that were open before a reboot
    Restore(cmd::restore::Arguments),
    /// Show Claude Code's /usage panel
    Usage,
    /// Turn Remote Control on or off for a project
    Rc(cmd::remote::Arguments),
    /// List, start or end the spares that make `new` instant
    Pool {
        #[command(subcommand)]
        action: Option<cmd::pool::Action>,
    },
    /// Be Claude Code's status line: context, cost and limits
    Statusline,
    /// Run one of these commands in a tmux popup
    Popup(cmd::popup::Arguments),
    #[command(hide = true)]
    NewBeside { pane: String },
    #[command(hide = true)]
    FirstPrompt { pane: String },
    #[command(hide = true)]
    Host { spec: PathBuf },
    #[command(hide = true)]
    Track,
    #[command(flatten)]
    Drive(cmd::drive::Command),
    #[command(flatten)]
    Monitor(cmd::monitor::Command),
    #[command(flatten)]
    Activity(cmd::activity::Command),
    /// Open shells and monitors around this pane, close them, or list the layouts
    Layout(cmd::layout::Arguments),
    #[command(flatten)]
    Ralph(cmd::ralph::Command),
    #[command(flatten)]
    Manual(manual::Command),
}

pub fn run() -> Result<u8> {
    crate::system::programs::declare_sessions_program();
    let Cli { isolated, command } = Cli::parse();
    if isolated {
        servers::isolate();
    }
    popup::hold_on_error(command.map_or_else(cmd::new::start_or_attach, dispatch))
}

fn dispatch(command: Command) -> Result<u8> {
    match command {
        Command::New(arguments) => cmd::new::run(arguments),
        Command::Ls(arguments) if arguments.watch => cmd::picker::run(Default::default()),
        Command::Ls(arguments) => cmd::ls::run(arguments),
        Command::Search(arguments) => cmd::search::run(arguments),
        Command::Attach(arguments) => cmd::attach::run(arguments),
        Command::Kill(arguments) => cmd::kill::run(arguments),
        Command::Archive(arguments) => cmd::archive::archive(arguments),
        Command::Unarchive(selection) => cmd::archive::unarchive(selection),
        Command::Restore(arguments) => cmd::restore::run(arguments),
        Command::Usage => cmd::usage::run(),
        Command::Rc(arguments) => cmd::remote::run(arguments),
        Command::Pool { action } => cmd::pool::run(action),
        Command::Statusline => cmd::statusline::run(),
        Command::Popup(arguments) => cmd::popup::run(arguments),
        Command::NewBeside { pane } => cmd::new::beside(&pane),
        Command::FirstPrompt { pane } => cmd::new::first_prompt::run(&pane),
        Command::Host { spec } => cmd::host::run(&spec),
        Command::Track => restore::tracker::run(),
        Command::Pick(arguments) => cmd::picker::run(arguments),
        Command::Drive(command) => command.run(),
        Command::Monitor(command) => command.run(),
        Command::Activity(command) => command.run(),
        Command::Layout(arguments) => cmd::layout::run(arguments),
        Command::Ralph(command) => command.run(),
        Command::Manual(command) => command.run(Cli::command()),
    }
}
