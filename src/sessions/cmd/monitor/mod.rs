//! `monitor KIND`: live views of what a session is doing.
//!
//! A kind implements [`Monitor`], flattens [`Common`] into its arguments and gets a variant in `Kind`.

mod agents;
mod git;
mod options;
mod ralph;
mod session;
mod subject;
mod tasks;

use anyhow::Result;

use crate::sessions::ui::page::{Monitor, Page};
use options::{Common, Preset};
use subject::{Follower, Subject, Target};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Watch a session's transcript, tasks, subagents or repository
    #[command(subcommand)]
    Monitor(Kind),
}

#[derive(clap::Subcommand)]
pub enum Kind {
    /// Tokens, cost and tools, over a stream of prompts, calls and replies
    Session(session::Args),
    /// The task list, as a dependency tree and a table
    Tasks(tasks::Args),
    /// What each subagent is doing, and what it has used
    Agents(agents::Args),
    /// Branch, changed files and recent commits
    Git(git::Args),
    /// The Ralph loop's rounds, progress and cost
    Ralph(ralph::Args),
}

impl Command {
    pub fn run(self) -> Result<u8> {
        let Command::Monitor(kind) = self;
        match kind {
            Kind::Session(args) => args.run(),
            Kind::Tasks(args) => args.run(),
            Kind::Agents(args) => args.run(),
            Kind::Git(args) => args.run(),
            Kind::Ralph(args) => args.run(),
        }
    }
}
