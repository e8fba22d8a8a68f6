//! The verbs, with which any script drives its pane's badge.

use std::io::{self, IsTerminal};

use anyhow::Result;

use super::hook;
use super::target::Target;
use crate::agent::claude;
use crate::badge::{Pane, Record};
use crate::state::{Action, Badge};
use crate::tmux::Server;

#[derive(clap::Subcommand)]
pub enum Verb {
    /// Show this pane as running
    Prompt(Target),
    /// Show that this pane has a question
    Ask(Target),
    /// Show that this pane has a plan to approve
    Plan(Target),
    /// The question or plan is answered: back to running
    Busy(Target),
    /// Show this pane as done
    Stop(Target),
    /// Show an error on this pane
    Failed(Target),
    /// The same as end
    Start(Target),
    /// Clear this pane's badge
    End(Target),
    /// These mean something only as hooks in a settings.json written for the shell plugin.
    #[command(hide = true, aliases = ["agent-stop", "loop-arm", "cron-add", "cron-del"])]
    AgentStart(Target),
}

impl Verb {
    fn target(&self) -> Option<&str> {
        use Verb::{AgentStart, Ask, Busy, End, Failed, Plan, Prompt, Start, Stop};
        let (Prompt(to) | Ask(to) | Plan(to) | Busy(to) | Stop(to) | Failed(to) | Start(to) | End(to)
        | AgentStart(to)) = self;
        to.target.as_deref()
    }
}

pub fn run(verb: &Verb, server: &Server) -> Result<u8> {
    let target = verb.target();
    if target.is_none()
        && claude::hook::is_run_as_hook()
        && !io::stdin().is_terminal()
        && hook::take_payload()
    {
        return Ok(0);
    }
    let action = |record: &Record| {
        Some(Action::Set(match verb {
            Verb::Prompt(_) => Some(Badge::Running),
            Verb::Ask(_) => Some(Badge::Question),
            Verb::Plan(_) => Some(Badge::Plan),
            Verb::Busy(_) if matches!(record.badge(), Some(Badge::Question | Badge::Plan)) => {
                Some(Badge::Running)
            }
            Verb::Stop(_) => Some(Badge::Done),
            Verb::Failed(_) => Some(Badge::Error),
            Verb::Start(_) | Verb::End(_) => None,
            Verb::Busy(_) | Verb::AgentStart(_) => return None,
        }))
    };
    if target.is_some() || server.socket() != Server::current().socket() {
        Pane::find_or_current(server, target)?.act(action)?;
    } else if let Some(pane) = Pane::current() {
        // A script's work must not fail for want of a badge.
        pane.act(action).unwrap_or_else(|error| pane.note_error(&error));
    }
    Ok(0)
}
