//! The commands that start, list, show and end sessions.

mod host;
mod kill;
mod list;
mod new;
mod popup;
mod show;
mod usage;

use std::path::PathBuf;

use anyhow::Result;
pub use kill::end;
pub use new::{open, start_or_attach};
pub use popup::hold_on_error;
pub use show::show;

use crate::sessions::cmd::pool;
use crate::sessions::cmd::remote;
use crate::sessions::cmd::restore;
use crate::sessions::cmd::statusline;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start a session, or resume a conversation
    New(new::Arguments),
    /// List the sessions
    #[command(alias = "list")]
    Ls(list::Arguments),
    /// Go to a session
    Attach(show::Arguments),
    /// End sessions, and keep their conversations
    Kill(kill::Arguments),
    /// Bring back the sessions that were open before a reboot
    Restore(restore::Arguments),
    /// Show Claude Code's /usage panel
    Usage,
    /// Turn Remote Control on or off for a project
    Rc(remote::Arguments),
    /// List, start or end the spares that make `new` instant
    Pool {
        #[command(subcommand)]
        action: Option<pool::Action>,
    },
    /// Be Claude Code's status line: context, cost and limits
    Statusline,
    /// Run one of these commands in a tmux popup
    Popup(popup::Arguments),
    #[command(hide = true)]
    NewBeside { pane: String },
    #[command(hide = true)]
    Host { ticket: PathBuf },
    #[command(hide = true)]
    Track,
}

impl Command {
    /// `isolated` is the flag before the command's name.
    pub fn run(self, isolated: bool) -> Result<u8> {
        match self {
            Self::New(arguments) => new::run(arguments, isolated),
            Self::Ls(arguments) => list::run(arguments),
            Self::Attach(arguments) => show::run(arguments),
            Self::Kill(arguments) => kill::run(arguments),
            Self::Restore(arguments) => restore::run(arguments),
            Self::Usage => usage::run(),
            Self::Rc(arguments) => remote::run(arguments).inspect(|_| popup::hold()),
            Self::Pool { action } => pool::run(action),
            Self::Statusline => statusline::run(),
            Self::Popup(arguments) => popup::run(arguments),
            Self::NewBeside { pane } => new::beside(&pane),
            Self::Host { ticket } => host::run(&ticket),
            Self::Track => restore::tracker::run(),
        }
    }
}
