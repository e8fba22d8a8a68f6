//! A terminal that reports are written to.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::report::Report;

const SWITCH: &str = "CLAUDE_STATUS_RELAY";
/// How long to wait for a terminal that is busy with another program's output.
const WRITE_TIMEOUT: Duration = Duration::from_millis(50);

pub struct Outlet {
    terminal: File,
    sent: Option<Report>,
    folder: PathBuf,
    /// The rest of a sequence that the terminal had no room for.
    unsent: Vec<u8>,
}

/// Whether a terminal whose program has these variables is a tmux pane, however far away.
pub fn leads_to_tmux(variable: impl Fn(&str) -> Option<String>) -> bool {
    let is = |name, start| variable(name).is_some_and(|value| value.starts_with(start));
    // GNU screen uses the same TERM, and passes no report on.
    let is_gnu_screen = variable("STY").is_some();
    let is_pane =
        is("TERM", "tmux") || is("TERM_PROGRAM", "tmux") || (is("TERM", "screen") && !is_gnu_screen);
    switch(variable(SWITCH)).unwrap_or(is_pane)
}

/// What this process's own switch says, if it is set.
pub fn is_forced() -> Option<bool> {
    switch(env::var(SWITCH).ok())
}

fn switch(value: Option<String>) -> Option<bool> {
    match value?.trim().to_ascii_lowercase().as_str() {
        "on" | "1" | "true" | "yes" => Some(true),
        "off" | "0" | "false" | "no" => Some(false),
        _ => None,
    }
}

impl Outlet {
    pub fn new(terminal: File) -> Self {
        Self { terminal, sent: None, folder: PathBuf::new(), unsent: Vec::new() }
    }

    /// Writes the report, unless it is the last one again. False if the terminal is full, so that it has to be retried.
    pub fn send(&mut self, report: Option<&Report>, folder: Option<&Path>) -> bool {
        if !self.flush() {
            return false;
        }
        if self.sent.as_ref() != report {
            self.sent = report.cloned();
            if let Some(folder) = folder {
                self.folder = folder.to_owned();
            }
            self.unsent = Report::sequence(report, &self.folder).into();
        }
        self.flush()
    }

    fn flush(&mut self) -> bool {
        let start = Instant::now();
        while !self.unsent.is_empty() && start.elapsed() < WRITE_TIMEOUT {
            match self.terminal.write(&self.unsent) {
                Ok(count) => drop(self.unsent.drain(..count)),
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    thread::sleep(Duration::from_millis(1))
                }
                // It has hung up, so nobody is left to tell.
                Err(_) => self.unsent.clear(),
            }
        }
        self.unsent.is_empty()
    }
}

impl Drop for Outlet {
    fn drop(&mut self) {
        self.send(None, None);
    }
}
