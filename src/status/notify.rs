//! Notifications. The watcher sends them, so a slow one never delays Claude.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::process::{Command, Stdio};
use std::thread;

use anyhow::{Context, Result, bail};
use nix::libc::{O_NOCTTY, O_NONBLOCK};

use crate::badge::{self, Entry, Pane, Record};
use crate::state::Badge;
use crate::tmux::Client;
use crate::{system, text};

const CHANNELS: &str = "@claude_notify";
const STATES: &str = "@claude_notify_states";
const COMMAND: &str = "@claude_notify_command";

struct Notice {
    title: String,
    body: String,
}

pub fn send(pane: &Pane, record: &Record) -> Result<()> {
    let Some(badge) = record.badge else { return Ok(()) };
    let [channels, states, command] = pane.server.options([CHANNELS, STATES, COMMAND])?;
    let is_picked =
        if states.is_empty() { badge.needs_you() } else { words(&states).any(|it| it == badge.name()) };
    let channels = match channels.as_str() {
        _ if !is_picked => return Ok(()),
        "" if command.is_empty() => return Ok(()),
        "off" | "0" => return Ok(()),
        "on" | "1" => "message bell",
        channels => channels,
    };
    let clients = pane.server.clients()?;
    if clients.iter().any(|client| client.is_focused && client.visible_panes.contains(&pane.id)) {
        return Ok(());
    }
    let Some(entry) = badge::list(&pane.server)?.into_iter().find(|entry| entry.pane.id == pane.id) else {
        return Ok(());
    };
    let notice = Notice::about(&entry, record, badge);
    let own = (!command.is_empty()).then(|| start(own_command(&command, &entry, record, &notice)));
    // One channel that fails does not hold back the others.
    let sent: Vec<_> =
        words(channels).map(|channel| notice.deliver(channel, pane, &clients)).chain(own).collect();
    sent.into_iter().collect()
}

fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ' ']).filter(|word| !word.is_empty())
}

impl Notice {
    fn about(entry: &Entry, record: &Record, badge: Badge) -> Self {
        let who = if record.owner.status_file().is_some() { "Claude" } else { "A job" };
        let what = match badge {
            Badge::Question => "has a question",
            Badge::Error => "hit an error",
            Badge::Plan => "has a plan",
            Badge::Done => "is done",
            Badge::Running => "is running",
            Badge::Shells => "has shells running",
            Badge::Loop => "is in a loop",
        };
        let detail = record.detail().describe(system::now());
        let body = if detail.is_empty() { entry.place() } else { format!("{} ({detail})", entry.place()) };
        Self { title: format!("{who} {what}"), body: text::fit(&body, 200) }
    }

    fn deliver(&self, channel: &str, pane: &Pane, clients: &[Client]) -> Result<()> {
        let Self { title, body } = self;
        let to_terminals = |sequence: &dyn Fn(&Client) -> String| {
            clients
                .iter()
                .filter(|client| !client.tty.is_empty())
                .try_for_each(|it| write_to(it, &sequence(it)))
        };
        let osc9 = format!("\x1b]9;{title}: {body}\x1b\\");
        let osc777 = format!("\x1b]777;notify;{title};{}\x1b\\", body.replace(';', ","));
        let osc99 = format!("\x1b]99;;{title}: {body}\x1b\\");
        match channel {
            "message" => {
                clients.iter().try_for_each(|it| pane.server.message(Some(it), &format!("{title}: {body}")))
            }
            "bell" => to_terminals(&|_| "\x07".into()),
            "osc9" => to_terminals(&|_| osc9.clone()),
            "osc777" => to_terminals(&|_| osc777.clone()),
            "osc99" => to_terminals(&|_| osc99.clone()),
            "terminal" => to_terminals(&|client| match &client.terminal {
                name if name.contains("kitty") => osc99.clone(),
                name if name.contains("foot") || name.contains("rxvt") => osc777.clone(),
                _ => osc9.clone(),
            }),
            "desktop" => start(self.desktop_command()),
            "command" => Ok(()),
            _ => bail!(
                "{CHANNELS} has {channel:?}; it takes message, bell, terminal, osc9, osc777, osc99, desktop"
            ),
        }
    }

    fn desktop_command(&self) -> Command {
        if cfg!(target_os = "macos") {
            let script =
                "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";
            let mut command = Command::new("osascript");
            command.args(["-e", script, &self.title, &self.body]);
            return command;
        }
        // notify-send undoes backslash escapes, and its servers read markup.
        let body =
            self.body.replace('\\', "\\\\").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let mut command = Command::new("notify-send");
        command.args(["--app-name=claude-status", "--", &self.title, &body]);
        command
    }
}

fn own_command(line: &str, entry: &Entry, record: &Record, notice: &Notice) -> Command {
    let facts = [
        ("STATE", entry.state().to_owned()),
        ("PANE", entry.pane.id.to_string()),
        ("TMUX_SESSION", entry.tmux_session.clone()),
        ("WINDOW_INDEX", entry.window_index.clone()),
        ("WINDOW_NAME", entry.window_name.clone()),
        ("SESSION_ID", record.session_id.clone().unwrap_or_default()),
        ("CWD", entry.cwd().map(|cwd| cwd.display().to_string()).unwrap_or_default()),
        ("DETAIL", record.detail().describe(system::now())),
        ("TITLE", notice.title.clone()),
        ("BODY", notice.body.clone()),
    ];
    let mut command = Command::new("sh");
    command.args(["-c", line]).envs(facts.map(|(name, value)| (format!("CLAUDE_STATUS_{name}"), value)));
    command
}

/// Straight to the terminal: tmux passes no such sequence on from a pane that is out of sight.
fn write_to(client: &Client, sequence: &str) -> Result<()> {
    let tty = File::options().write(true).custom_flags(O_NOCTTY | O_NONBLOCK).open(&client.tty);
    tty.and_then(|mut tty| tty.write_all(sequence.as_bytes()))
        .with_context(|| format!("cannot write to {}", client.tty))
}

fn start(mut command: Command) -> Result<()> {
    let child = command.stdin(Stdio::null()).spawn();
    let mut child = child.with_context(|| format!("cannot run {}", command.get_program().display()))?;
    thread::spawn(move || child.wait());
    Ok(())
}
