//! The verbs, with which any script drives its pane's badge.

use std::env;
use std::io::{self, IsTerminal};

use anyhow::{Result, bail};

use super::hook;
use crate::badge::{Pane, Sender};
use crate::state::{Badge, Event};

#[derive(Clone, Copy, clap::Subcommand)]
pub enum Verb {
    /// Show this pane as running
    Prompt,
    /// Show that this pane has a question
    Ask,
    /// Show that this pane has a plan to approve
    Plan,
    /// The question or plan is answered: back to running
    Busy,
    /// Show this pane as done
    Stop,
    /// Show an error on this pane
    Failed,
    /// Reset this pane's badge
    Start,
    /// Clear this pane's badge
    End,
    /// These mean something only as hooks in a settings.json written for the shell plugin.
    #[command(hide = true, aliases = ["agent-stop", "loop-arm", "cron-add", "cron-del"])]
    AgentStart,
}

pub fn run(verb: Verb) -> Result<u8> {
    // Claude Code gives this variable to hooks, and not to the commands that the model runs.
    let is_hook = env::var_os("CLAUDE_PROJECT_DIR").is_some() && !io::stdin().is_terminal();
    if is_hook && hook::take_payload() {
        return Ok(0);
    }
    let Some(pane) = Pane::current() else { return Ok(0) };
    let shown = pane.update(Sender::Script, |record, now| {
        let badge = match verb {
            Verb::Prompt => Some(Badge::Running),
            Verb::Ask => Some(Badge::Question),
            Verb::Plan => Some(Badge::Plan),
            Verb::Busy if matches!(record.badge, Some(Badge::Question | Badge::Plan)) => Some(Badge::Running),
            Verb::Stop => Some(Badge::Done),
            Verb::Failed => Some(Badge::Error),
            Verb::Start | Verb::End => None,
            Verb::Busy | Verb::AgentStart => return,
        };
        record.session.apply(Event::Forced(badge), now);
    });
    // A script's work must not fail for want of a badge.
    shown.unwrap_or_else(|error| pane.note_error(&error));
    Ok(0)
}

pub fn unread(pane: &Pane) -> Result<u8> {
    if let Some(badge) = pane.badge()?.filter(|badge| *badge != Badge::Done) {
        bail!("pane {} shows {badge}, which stays by itself", pane.id);
    }
    pane.update(Sender::Script, |record, now| record.session.apply(Event::Unread, now))?;
    Ok(0)
}
