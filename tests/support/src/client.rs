//! A user's terminal. It is a pane of a second tmux server, so what is drawn in it can be read.

use std::ops::Deref;

use crate::{Home, Pane, Server, wait_for};

const EMULATOR: &str = "
set -g status off
set -g remain-on-exit on
set -g default-terminal screen-256color
";

#[derive(Clone, Copy)]
pub struct Terminal {
    pub width: u16,
    pub height: u16,
    /// `LC_ALL`, where it differs from the home's. With `C` a tmux client does not draw UTF-8.
    pub locale: Option<&'static str>,
}

impl Terminal {
    pub fn sized(width: u16, height: u16) -> Self {
        Self { width, height, locale: None }
    }
}

impl Default for Terminal {
    fn default() -> Self {
        Self::sized(120, 50)
    }
}

/// Reads and takes keys like a [`Pane`], but shows all that the user sees: status line, popups and menus too.
pub struct Client {
    pane: Pane,
    _attached_to: Option<Server>,
}

impl Client {
    /// A terminal outside tmux, at a shell prompt.
    pub fn shell(home: &Home, terminal: Terminal) -> Self {
        let pane = open(home, terminal, &["PS1=shell> ", "bash", "--noprofile", "--norc"]);
        pane.wait_for_text("shell>");
        Self { pane, _attached_to: None }
    }

    pub(crate) fn attach(server: &Server, session: &str, terminal: Terminal) -> Self {
        let tmux = server.home().tmux().program.to_str().unwrap();
        let socket = server.socket().to_str().unwrap();
        let pane = open(server.home(), terminal, &[tmux, "-S", socket, "attach-session", "-t", session]);
        let client = Self { pane, _attached_to: Some(server.clone()) };
        let name = client.name();
        let clients = || server.run(&["list-clients", "-F", "#{client_name}"]);
        wait_for("the client to attach", clients, |names| names.lines().any(|line| line == name));
        client
    }

    /// How tmux commands name this client, as in `switch-client -c`.
    pub fn name(&self) -> String {
        self.pane.expand("#{pane_tty}")
    }

    /// The bottom row.
    pub fn status_line(&self) -> String {
        self.bottom_row(&[])
    }

    /// The bottom row with its colours and attributes, as escape sequences.
    pub fn styled_status_line(&self) -> String {
        self.bottom_row(&["-e"])
    }

    /// Returns the first status line that holds `text`.
    #[track_caller]
    pub fn wait_for_status(&self, text: &str) -> String {
        wait_for(&format!("{text:?} on the status line"), || self.status_line(), |line| line.contains(text))
    }

    pub fn resize(&self, width: u16, height: u16) {
        let (width, height) = (width.to_string(), height.to_string());
        self.pane.server().run(&["resize-window", "-t", self.pane.id(), "-x", &width, "-y", &height]);
    }

    fn bottom_row(&self, flags: &[&str]) -> String {
        let row = self.pane.expand("#{pane_bottom}");
        self.pane.capture(&[&["-S", &row, "-E", &row], flags].concat())
    }
}

impl Deref for Client {
    type Target = Pane;

    fn deref(&self) -> &Pane {
        &self.pane
    }
}

fn open(home: &Home, terminal: Terminal, command: &[&str]) -> Pane {
    let emulator = Server::with_config(home, EMULATOR);
    emulator.run(&["set-option", "default-size", &format!("{}x{}", terminal.width, terminal.height)]);
    let locale = terminal.locale.map(|locale| format!("LC_ALL={locale}"));
    let mut args = vec!["new-window", "-d", "env", "-u", "TMUX", "-u", "TMUX_PANE"];
    args.extend(locale.as_deref());
    args.extend(command);
    emulator.new_pane(&args)
}
