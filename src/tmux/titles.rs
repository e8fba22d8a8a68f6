//! What programs tell tmux through their pane, which is a title and an OSC 7 path, and how to sleep until that changes.
//!
//! No process is started for it. The listener keeps a `wait-for` request open, and tmux's hooks signal its channel.

use std::os::fd::{AsFd, BorrowedFd};

use anyhow::Result;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use super::format::{each_pane, each_window, either, matches, var, when};
use super::server::or_empty;
use super::socket::Request;
use super::{PaneId, Script, Server};
use crate::agent::codex;

/// What a path holds if it carries a report from another machine, a sandbox or an inner tmux.
pub const REPORT_MARK: &str = "claude-status=";

const CHANNEL: &str = "claude-status";
/// A hidden variable, because setting an option would repaint every client. It is set while the listener sleeps, and
/// holds the panes whose titles it wants, and the [`summary`] of each pane that it cares about.
const KNOWN: &str = "CLAUDE_STATUS_KNOWN";
/// Beside the slot of the plugin's other hooks.
const SLOT: u32 = 743;
const TITLE_HOOK: &str = "pane-title-changed";
const CLIENT_HOOKS: [&str; 2] = ["client-attached", "client-detached"];

pub struct TitledPane {
    pub id: PaneId,
    /// Of its first process.
    pub pid: u32,
    pub tty: String,
    pub title: String,
    /// The end of its OSC 7 path, if that holds [`REPORT_MARK`].
    pub report: String,
}

/// The terminal of an attached client.
pub struct ClientTerminal {
    /// Of the client.
    pub pid: u32,
    pub tty: String,
    /// Its `TERM`.
    pub name: String,
}

/// It becomes readable when a report or a wanted title changes, a client comes or goes, or the server wants to end.
/// Drop it then, because the server does not end while it is connected.
pub struct Listener {
    socket: std::os::unix::net::UnixStream,
}

/// Whether a [`Listener`] hears of titles and reports. tmux 3.1 has no hook for them.
pub fn has_title_hook(server: &Server) -> Result<bool> {
    Ok(server.version()? >= (3, 2) && server.speaks_our_protocol())
}

/// Whether the user wants the panes polled for reports where there is no title hook.
pub fn is_polling_on(server: &Server) -> Result<bool> {
    Ok(matches!(server.option("@claude_poll_panes")?.as_deref(), Some("on" | "1")))
}

/// A control-mode client has none.
pub fn terminals(server: &Server) -> Result<Vec<ClientTerminal>> {
    let fields = ["#{client_pid}", "#{?client_control_mode,,#{client_tty}}", "#{client_termname}"];
    let rows = or_empty(server.list(&["list-clients"], fields))?;
    let terminal = |[pid, tty, name]: [String; 3]| Some(ClientTerminal { pid: pid.parse().ok()?, tty, name });
    Ok(rows.into_iter().filter_map(terminal).filter(|terminal| !terminal.tty.is_empty()).collect())
}

/// Sets the hooks that are missing.
pub fn install_hooks(server: &Server) -> Result<()> {
    for (name, action) in hooks(server)? {
        // tmux 3.1 shows no hooks while the server has no session.
        let present = server.run(&Script::of(["show-hooks", "-g", name])).unwrap_or_default();
        if !present.contains(&slot(name)) {
            server.run(&Script::of(["set-hook", "-g", &slot(name), &action]))?;
        }
    }
    Ok(())
}

pub fn remove_hooks(server: &Server) -> Result<()> {
    let unset = |all: Script, (name, _): (&str, String)| all.and(["set-hook", "-gu", &slot(name)]);
    server.run(&hooks(server)?.into_iter().fold(Script::of(["setenv", "-gu", KNOWN]), unset)).map(drop)
}

/// Every pane of the server. A linked window's panes come once for each link.
pub fn panes(server: &Server) -> Result<Vec<TitledPane>> {
    let report = when(&has_report(), "#{=-300:pane_path}", "");
    let fields = ["#{pane_id}", "#{pane_pid}", "#{pane_tty}", "#{=300:pane_title}", &report];
    let rows = or_empty(server.list(&["list-panes", "-a"], fields))?;
    let pane = |[id, pid, tty, title, report]: [String; 5]| {
        Some(TitledPane { id: id.parse().ok()?, pid: pid.parse().ok()?, tty, title, report })
    };
    Ok(rows.into_iter().filter_map(pane).collect())
}

impl Listener {
    /// Read the [`panes`] after this, so that no change falls in between. `titled` is `None` without the title hook.
    pub fn start(server: &Server, titled: Option<&[PaneId]>) -> Result<Self> {
        let mut script = Script::default();
        if let Some(titled) = titled {
            let wanted: String = titled.iter().map(|pane| format!("({pane})")).collect();
            let matters = either(&has_report(), &is_wanted(&wanted));
            let summaries = each_window(&each_pane(&when(&matters, &summary(&wanted), "")));
            script = script.and(["setenv", "-ghF", KNOWN, &format!("+{wanted}{summaries}")]);
        }
        let arguments = script.and(["wait-for", CHANNEL]).arguments();
        let request = Request::send(server.socket(), &arguments, std::time::Duration::from_secs(1))?;
        Ok(Self { socket: request.into_socket()? })
    }

    /// tmux never frees a request whose sender leaves while it waits, so it is answered first.
    pub fn stop(self, server: &Server) {
        let _ = server.run(&Script::of(["wait-for", "-S", CHANNEL]));
    }

    pub fn has_heard(&self) -> bool {
        poll(&mut [PollFd::new(self.as_fd(), PollFlags::POLLIN)], PollTimeout::ZERO) == Ok(1)
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

fn hooks(server: &Server) -> Result<Vec<(&'static str, String)>> {
    let signal = format!("wait-for -S {CHANNEL}");
    let mut hooks = CLIENT_HOOKS.map(|name| (name, signal.clone())).to_vec();
    if has_title_hook(server)? {
        let known = var(KNOWN);
        let is_known = matches("*<#{pane_id} *", &known);
        let matters = either(&either(&has_report(), &is_known), &may_be_codex());
        let has_changed = when(&matches(&format!("*{}*", summary(&known)), &known), "", "1");
        let condition = when(KNOWN, &when(&matters, &has_changed, ""), "");
        // Commands in braces are parsed once. tmux leaks memory each time that it parses them from a string.
        hooks.push((TITLE_HOOK, format!("if -F '{condition}' {{ setenv -gu {KNOWN} ; {signal} }}")));
    }
    Ok(hooks)
}

/// A format: the pane's report, and its title if that is wanted. Each run of symbols becomes `_`, so the text is safe
/// in a pattern, and all the frames of a spinner are the same.
fn summary(wanted: &str) -> String {
    let plain = |text: &str| format!("#{{s/[^A-Za-z0-9 ]+/_/:{text}}}");
    let report = when(&has_report(), &plain("#{=-300:pane_path}"), "");
    let title = when(&is_wanted(wanted), &plain("#{=300:pane_title}"), "");
    format!("<#{{pane_id}} {report} {title}>")
}

fn is_wanted(wanted: &str) -> String {
    either(&matches("*(#{pane_id})*", wanted), &may_be_codex())
}

/// A format: whether the title looks like that of a Codex at work, which nothing else would tell of.
fn may_be_codex() -> String {
    let marks = [&codex::title::BUSY_MARKS[..], &codex::title::ASKING_MARKS].concat().join("|");
    format!("#{{m/r:^({}),#{{pane_title}}}}", marks.replace('[', "[[]"))
}

fn has_report() -> String {
    matches(&format!("*{REPORT_MARK}*"), "#{pane_path}")
}

fn slot(name: &str) -> String {
    format!("{name}[{SLOT}]")
}
