//! Notifications. The watcher sends them, so a slow one never delays Claude.

use std::io::Write;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, bail};

use super::wanted;
use crate::badge::watcher::Notification;
use crate::badge::{self, Entry, Record, Window};
use crate::state::Badge;
use crate::tmux::{Client, Server};
use crate::{system, text};

pub(super) const CHANNELS: &str = "@claude_notify";
pub(super) const STATES: &str = "@claude_notify_states";
pub(super) const COMMAND: &str = "@claude_notify_command";
pub(super) const CHANNEL_NAMES: [&str; 7] =
    ["message", "bell", "terminal", "osc9", "osc777", "osc99", "desktop"];

pub(super) struct Notice {
    pub title: String,
    pub body: String,
    /// All the variables of the programs that are run for it.
    environment: Vec<(String, String)>,
}

/// Returns whether the user has been reached in a way that does not depend on seeing this server's terminal.
/// After an error nothing has been sent, so it can be tried again.
pub fn send(mut due: Notification) -> Result<bool> {
    let (server, record) = (&due.registry.server, due.record);
    let [channels, picked, command] = server.options([CHANNELS, STATES, COMMAND])?;
    let is_picked = |state: &Badge| match picked.as_str() {
        "" => state.needs_you(),
        picked => words(picked).any(|name| name == state.name()),
    };
    let Some(state) = due.states.iter().copied().find(is_picked) else { return Ok(false) };
    let Some(channels) = channels_in(&channels, &command) else { return Ok(false) };
    let mut entries = badge::list(server)?;
    entries.retain(|entry| entry.record.as_ref().is_some_and(|listed| listed.is_same_session(record)));
    let clients = server.clients()?;
    let is_in_sight = |entry: &Entry| {
        let shows =
            |client: &Client| entry.pane().is_some_and(|pane| client.visible_panes.contains(&pane.id));
        clients.iter().any(|client| client.is_focused && shows(client))
    };
    let Some(entry) = entries.first().filter(|_| !entries.iter().any(is_in_sight)) else { return Ok(false) };

    let wanted = wanted::texts(server, &entries).swap_remove(0);
    let mut notice = Notice::about(entry, record, state, wanted.as_deref());
    let own_variables = variables(entry, record, state, &notice, wanted);
    notice.environment = due.environment.drain(..).chain(own_variables).collect();
    // Every server lists a background session, but the desktop is one.
    let has_programs = channels.contains("desktop") || !command.is_empty();
    let runs_programs = !has_programs || due.claim();
    let is_remote = notice.environment.iter().any(|(name, _)| name == "SSH_CONNECTION");
    let reaches_user = !command.is_empty() || (channels.contains("desktop") && !is_remote);
    let channels = words(channels).filter(|channel| runs_programs || *channel != "desktop");
    let own = (runs_programs && !command.is_empty())
        .then(|| notice.start(Command::new("sh").args(["-c", &command]), due.programs));
    let sent =
        try_all(channels.map(|channel| notice.deliver(channel, server, &clients, due.programs)).chain(own));
    Ok(sent.inspect_err(|error| due.registry.note_error(error)).is_ok() && reaches_user)
}

/// The first error, once all have been tried: a channel or a client that fails must not hold back the others.
fn try_all(attempts: impl Iterator<Item = Result<()>>) -> Result<()> {
    let mut outcome = Ok(());
    for attempt in attempts {
        outcome = outcome.and(attempt);
    }
    outcome
}

/// The list of channels that the option's value stands for. `None` if nothing is sent, not even to the command.
pub(super) fn channels_in<'a>(option: &'a str, command: &str) -> Option<&'a str> {
    match option {
        "" if command.is_empty() => None,
        "off" | "0" => None,
        "on" | "1" => Some("message bell"),
        channels => Some(channels),
    }
}

pub(super) fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ' ']).filter(|word| !word.is_empty())
}

impl Notice {
    pub fn new(title: &str, body: &str) -> Self {
        Self { title: title.into(), body: text::fit(body, 200), environment: Vec::new() }
    }

    fn about(entry: &Entry, record: &Record, state: Badge, wanted: Option<&str>) -> Self {
        let who = record.display_name().unwrap_or("A job");
        let what = match state {
            Badge::Question => "has a question",
            Badge::Error => "hit an error",
            Badge::Plan => "has a plan",
            Badge::Done => "is done",
            Badge::Running => "is running",
            Badge::Shells => "has shells running",
            Badge::Loop => "is in a loop",
        };
        let mut body = entry.place();
        if let Some(name) = entry.name().filter(|_| entry.window.is_none()) {
            body += &format!(" {name}");
        }
        let detail = record.detail().describe(system::now());
        if !detail.is_empty() {
            body += &format!(" ({detail})");
        }
        if let Some(wanted) = wanted {
            body += &format!(": {wanted}");
        }
        Self::new(&format!("{who} {what}"), &body)
    }

    fn start(&self, command: &mut Command, programs: &mut Vec<Child>) -> Result<()> {
        // The watcher's own are better than none, where the agent's cannot be read.
        if self.environment.iter().any(|(name, _)| name == "PATH") {
            command.env_clear();
        }
        let child = command.envs(self.environment.iter().cloned()).stdin(Stdio::null()).spawn();
        programs.push(child.with_context(|| format!("cannot run {}", command.get_program().display()))?);
        Ok(())
    }

    /// A program that it starts is added to `programs`.
    pub fn deliver(
        &self,
        channel: &str,
        server: &Server,
        clients: &[Client],
        programs: &mut Vec<Child>,
    ) -> Result<()> {
        let Self { title, body, .. } = self;
        let to_terminals = |sequence: &dyn Fn(&Client) -> String| {
            let with_terminal = clients.iter().filter(|client| !client.tty.is_empty());
            try_all(with_terminal.map(|it| write_to(it, &sequence(it))))
        };
        let osc9 = format!("\x1b]9;{title}: {body}\x1b\\");
        let osc777 = format!("\x1b]777;notify;{title};{}\x1b\\", body.replace(';', ","));
        let osc99 = format!("\x1b]99;;{title}: {body}\x1b\\");
        match channel {
            "message" => {
                try_all(clients.iter().map(|it| server.message(Some(it), &format!("{title}: {body}"))))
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
            "desktop" => self.start(&mut self.desktop_command(), programs),
            "command" => Ok(()),
            _ => bail!("{CHANNELS} has {channel:?}; it takes {}", CHANNEL_NAMES.join(", ")),
        }
    }

    pub fn desktop_command(&self) -> Command {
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

fn variables(
    entry: &Entry,
    record: &Record,
    state: Badge,
    notice: &Notice,
    wanted: Option<String>,
) -> Vec<(String, String)> {
    let of_window = |part: fn(&Window) -> String| entry.window.as_ref().map(part).unwrap_or_default();
    let facts = [
        ("STATE", state.name().to_owned()),
        ("PANE", of_window(|window| window.pane.id.to_string())),
        ("TMUX_SESSION", of_window(|window| window.tmux_session.clone())),
        ("WINDOW_INDEX", of_window(|window| window.index.clone())),
        ("WINDOW_NAME", of_window(|window| window.name.clone())),
        ("SESSION_ID", record.conversation.id.clone().unwrap_or_default()),
        ("CWD", entry.cwd().map(|cwd| cwd.display().to_string()).unwrap_or_default()),
        ("HOST", record.host().unwrap_or_default().to_owned()),
        ("DETAIL", record.detail().describe(system::now())),
        ("TEXT", wanted.unwrap_or_default()),
        ("TITLE", notice.title.clone()),
        ("BODY", notice.body.clone()),
    ];
    facts.map(|(name, value)| (format!("CLAUDE_STATUS_{name}"), value.replace('\0', " "))).into()
}

/// Straight to the terminal: tmux passes no such sequence on from a pane that is out of sight.
fn write_to(client: &Client, sequence: &str) -> Result<()> {
    let tty = system::terminal::open(client.tty.as_ref());
    tty.and_then(|mut tty| tty.write_all(sequence.as_bytes()))
        .with_context(|| format!("cannot write to {}", client.tty))
}
