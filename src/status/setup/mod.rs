//! Setting up, checking and removing both halves: the plugin in Claude Code, and the plugin in tmux.

mod agents;
mod changes;
mod claude_code;
mod doctor;
mod install;
mod links;
mod tmux_conf;
mod uninstall;
mod user_file;

use std::time::Duration;

use anyhow::Result;

use crate::tmux::Server;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Install the Claude Code plugin, and link the commands into ~/.local/bin
    Setup(install::Options),
    /// Check each step from Claude Code to the tab, and give the fix for what is broken
    Doctor {
        /// Also send a test notification to each channel
        #[arg(long)]
        notify: bool,
    },
    /// Undo the set-up, and take the badges out of the running tmux
    Uninstall,
    /// Show a message to every client. The install in the background reports by it
    #[command(hide = true)]
    Message { seconds: u64, text: String },
}

impl Command {
    pub fn run(self, server: Server) -> Result<u8> {
        match self {
            Self::Setup(options) => install::run(&server, &options),
            Self::Doctor { notify } => doctor::run(&server, notify),
            Self::Uninstall => uninstall::run(server),
            Self::Message { seconds, text } => {
                for client in server.clients()? {
                    server.message_for(&client, &text, Duration::from_secs(seconds))?;
                }
                Ok(0)
            }
        }
    }
}
