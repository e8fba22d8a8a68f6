//! What `doctor` finds out about notifications: mistakes in their options, and whether a test gets through.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::notify::{CHANNEL_NAMES, CHANNELS, COMMAND, Notice, STATES, channels_in, words};
use crate::state::Badge;
use crate::system::which;
use crate::tmux::Server;

pub struct Settings {
    /// With `command` for the user's own command.
    pub channels: Vec<String>,
    states: String,
    command: String,
}

pub struct Mistake {
    pub what: String,
    pub fix: String,
}

impl Settings {
    pub fn read(server: &Server) -> Result<Self> {
        let [channels, states, command] = server.options([CHANNELS, STATES, COMMAND])?;
        let named = channels_in(&channels, &command);
        let mut channels: Vec<String> = words(named.unwrap_or_default()).map(String::from).collect();
        if named.is_some() && !command.is_empty() && !channels.iter().any(|channel| channel == "command") {
            channels.push("command".into());
        }
        Ok(Self { channels, states, command })
    }

    pub fn mistakes(&self) -> Vec<Mistake> {
        let unknown_states =
            words(&self.states).filter(|state| state.parse::<Badge>().is_err()).map(|state| Mistake {
                what: format!("{STATES} has {state:?}, which is not a state"),
                fix: format!("use some of {}", Badge::ALL.map(Badge::name).join(" ")),
            });
        self.channels.iter().filter_map(|channel| self.mistake_in(channel)).chain(unknown_states).collect()
    }

    /// Sends a test to one channel. Unlike a real notification, it waits for a program to end, and reports its failure.
    pub fn send_test(&self, server: &Server, channel: &str) -> Result<()> {
        let notice = Notice::new("Claude has a question", "This is a test from claude-status doctor");
        match channel {
            "desktop" => succeed(&mut notice.desktop_command()),
            "command" => {
                let facts =
                    [("STATE", Badge::Question.name()), ("TITLE", &notice.title), ("BODY", &notice.body)];
                let variables = facts.map(|(name, value)| (format!("CLAUDE_STATUS_{name}"), value));
                succeed(Command::new("sh").args(["-c", &self.command]).envs(variables))
            }
            _ => {
                let clients = server.clients()?;
                ensure!(!clients.is_empty(), "no client is attached");
                notice.deliver(channel, server, &clients, &mut Vec::new())
            }
        }
    }

    fn mistake_in(&self, channel: &str) -> Option<Mistake> {
        let (what, fix) = match channel {
            "command" if self.command.is_empty() => (format!("{COMMAND} is empty"), "set it".into()),
            "command" => {
                let error = succeed(Command::new("sh").args(["-nc", &self.command])).err()?;
                (format!("{COMMAND} is not valid: {error}"), "correct it".into())
            }
            "desktop" => {
                let program = Notice::new("", "").desktop_command().get_program().display().to_string();
                if which(&program).is_some() {
                    return None;
                }
                (
                    format!("the channel desktop needs {program}"),
                    "install it, or use the channel terminal".into(),
                )
            }
            _ if CHANNEL_NAMES.contains(&channel) => return None,
            _ => (
                format!("{CHANNELS} has {channel:?}, which is not a channel"),
                format!("use on, off, or some of {}", CHANNEL_NAMES.join(" ")),
            ),
        };
        Some(Mistake { what, fix })
    }
}

fn succeed(command: &mut Command) -> Result<()> {
    let output = command.stdin(Stdio::null()).stdout(Stdio::null()).output();
    let output = output.with_context(|| format!("cannot run {}", command.get_program().display()))?;
    ensure!(
        output.status.success(),
        "{} ({})",
        String::from_utf8_lossy(&output.stderr).trim(),
        output.status
    );
    Ok(())
}
