//! `monitor KIND`: live views of what a session is doing.
//!
//! A kind implements `SessionMonitor`, flattens `CommonArgs` into its arguments and gets a variant in `MonitorKind`.

mod agents;
mod common;
mod follower;
mod git;
mod ralph;
mod session;
mod tasks;

use anyhow::Result;
use serde::Deserialize;

use crate::sessions::core::config;
use crate::sessions::ui::parts::{PartChoice, Preset};
use crate::sessions::ui::ralph::LoopPart;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Watch a session's transcript, tasks, subagents or repository
    #[command(subcommand)]
    Monitor(MonitorKind),
}

#[derive(clap::Subcommand)]
pub enum MonitorKind {
    /// Tokens, cost and tools, over a stream of prompts, calls and replies
    Session(session::Arguments),
    /// The task list, as a dependency tree or a table
    Tasks(tasks::Arguments),
    /// What each subagent is doing, and what it has used
    Agents(agents::Arguments),
    /// Branch, changed files and recent commits
    Git(git::Arguments),
    /// The Ralph loop's rounds, progress and cost
    Ralph(ralph::Arguments),
}

/// The `[monitor]` table of the config file.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    preset: Option<Preset>,
    session: PartChoice<session::SessionPart>,
    tasks: PartChoice<tasks::TaskPart>,
    agents: PartChoice<agents::AgentPart>,
    git: PartChoice<git::GitPart>,
    ralph: PartChoice<LoopPart>,
}

impl Command {
    pub fn run(self) -> Result<u8> {
        let Command::Monitor(kind) = self;
        let settings: Settings = config::section("monitor")?;
        let preset = settings.preset;
        match kind {
            MonitorKind::Session(args) => args.run(settings.session.or_preset(preset)),
            MonitorKind::Tasks(args) => args.run(settings.tasks.or_preset(preset)),
            MonitorKind::Agents(args) => args.run(settings.agents.or_preset(preset)),
            MonitorKind::Git(args) => args.run(settings.git.or_preset(preset)),
            MonitorKind::Ralph(args) => args.run(settings.ralph.or_preset(preset)),
        }
    }
}
