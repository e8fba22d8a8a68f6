//! One pane: what it shows, what is typed into it, and commands that run as if inside it.

use std::ffi::OsStr;
use std::process::Command;

use crate::{Server, wait_for, wait_for_eq};

#[derive(Clone)]
pub struct Pane {
    server: Server,
    id: String,
}

impl Pane {
    pub(crate) fn new(server: &Server, id: String) -> Self {
        Self { server: server.clone(), id }
    }

    /// Such as `%3`.
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn server(&self) -> &Server {
        &self.server
    }

    #[track_caller]
    pub fn expand(&self, format: &str) -> String {
        self.server.expand(&self.id, format)
    }

    /// The state of this pane's window. Empty when there is none.
    #[track_caller]
    pub fn badge(&self) -> String {
        self.expand("#{@claude_status}")
    }

    #[track_caller]
    pub fn wait_for_badge(&self, state: &str) {
        wait_for_eq("the badge", || self.badge(), state);
    }

    /// Adds a pane to this one's window, without selecting it.
    #[track_caller]
    pub fn split(&self) -> Pane {
        self.server.new_pane(&["split-window", "-d", "-t", &self.id])
    }

    /// Brings this pane to the front of its session.
    #[track_caller]
    pub fn select(&self) {
        self.server.run(&["select-window", "-t", &self.id, ";", "select-pane", "-t", &self.id]);
    }

    /// A command with the `TMUX` and `TMUX_PANE` of this pane. It is the test's child, not the pane's.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.server.home().command(program);
        let tmux = format!("{},{},0", self.server.socket().display(), self.server.pid());
        command.env("TMUX", tmux).env("TMUX_PANE", &self.id);
        command
    }

    /// Presses keys by their tmux names, such as `Enter` or `C-c`.
    #[track_caller]
    pub fn keys(&self, keys: &[&str]) {
        self.server.run(&[&["send-keys", "-t", &self.id], keys].concat());
    }

    #[track_caller]
    pub fn type_text(&self, text: &str) {
        // tmux takes an argument's final semicolon for the end of the command.
        let text = text.strip_suffix(';').map_or_else(|| text.to_owned(), |start| format!("{start}\\;"));
        self.keys(&["-l", "--", &text]);
    }

    /// Types a line for the shell, and Enter.
    #[track_caller]
    pub fn enter(&self, line: &str) {
        self.type_text(&format!("{line}\r"));
    }

    /// Types a short line for Claude Code, and Enter once it shows: an Enter that comes with it counts as pasted.
    #[track_caller]
    pub fn submit(&self, line: &str) {
        let unwrapped = |text: &str| text.split_whitespace().collect::<String>();
        let copies = |screen: &String| unwrapped(screen).matches(&unwrapped(line)).count();
        let before = copies(&self.screen());
        self.type_text(line);
        wait_for(&format!("{line:?} to be typed"), || self.screen(), |screen| copies(screen) > before);
        self.keys(&["Enter"]);
    }

    /// The visible text, without the empty lines at its end. No-break spaces read as spaces.
    #[track_caller]
    pub fn screen(&self) -> String {
        self.capture(&[]).replace('\u{a0}', " ")
    }

    /// The visible text with its colours and attributes, as escape sequences.
    #[track_caller]
    pub fn styled_screen(&self) -> String {
        self.capture(&["-e"])
    }

    /// Returns the first screen that holds `text`.
    #[track_caller]
    pub fn wait_for_text(&self, text: &str) -> String {
        wait_for(&format!("{text:?} on the screen"), || self.screen(), |screen| screen.contains(text))
    }

    /// Returns the first screen that lacks `text`.
    #[track_caller]
    pub fn wait_until_gone(&self, text: &str) -> String {
        wait_for(&format!("{text:?} to leave the screen"), || self.screen(), |screen| !screen.contains(text))
    }

    #[track_caller]
    pub(crate) fn capture(&self, flags: &[&str]) -> String {
        self.server.run(&[&["capture-pane", "-p", "-t", &self.id], flags].concat())
    }
}
