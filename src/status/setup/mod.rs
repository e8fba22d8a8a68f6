//! Setting up, checking and taking out both halves.

mod claude_code;
mod doctor;
mod install;
mod links;
mod tmux_conf;
mod uninstall;

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;

use crate::text::one_line;
use crate::tmux::Server;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(clap::Subcommand)]
pub enum Command {
    /// Install the Claude Code plugin, and link the commands into ~/.local/bin
    Setup(install::Options),
    /// Check each link from Claude Code to the tab, and give the fix for what is broken
    Doctor,
    /// Undo the set-up, and take the badges out of the running tmux
    Uninstall,
}

impl Command {
    pub fn run(self, server: Server) -> Result<u8> {
        match self {
            Self::Setup(options) => install::run(&server, &options),
            Self::Doctor => doctor::run(&server),
            Self::Uninstall => uninstall::run(server),
        }
    }
}

/// Tells the user of each change as it is made, so that the account is whole even if a later step fails.
#[derive(Default)]
struct Account {
    has_changes: bool,
}

impl Account {
    fn change(&mut self, what: impl Display) {
        self.has_changes = true;
        self.note(what);
    }

    fn note(&self, what: impl Display) {
        // A reader that went away is no reason to stop half way.
        let _ = writeln!(io::stdout(), "{}", one_line(&what.to_string()));
    }
}
