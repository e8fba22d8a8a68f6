//! Writing to a pane's program, and reading what it draws.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};
use once_cell::sync::Lazy;

use super::format::equal;
use super::{PaneId, Script, Server};

/// Well inside tmux's limit on one command.
const LARGEST_PART: usize = 12_000;
const FOREGROUND: &str = "#{pane_current_command}";

/// A pane at one moment.
pub struct Screen {
    /// With the escape sequences for colours and attributes.
    pub styled: String,
    foreground: String,
    paste_flags: &'static str,
}

impl Screen {
    pub fn rows(&self) -> usize {
        self.styled.split('\n').count()
    }
}

pub fn screen(server: &Server, pane: PaneId) -> Result<Screen> {
    let paste_flags = paste_flags(server)?;
    let pane = pane.to_string();
    let script = Script::of(["display", "-pt", &pane, FOREGROUND])
        .and(["display", "-pt", &pane, "#{pane_mode} #{version}"])
        .and(["capture-pane", "-pet", &pane]);
    let output = server.run(&script)?;
    let mut parts = output.splitn(3, '\n');
    let [foreground, mode, styled] = std::array::from_fn(|_| parts.next().unwrap_or_default());
    let is_frozen =
        mode.strip_prefix("copy-mode 3.1").is_some_and(|rest| !rest.starts_with(char::is_numeric));
    ensure!(!is_frozen, "the pane is in copy mode, which on tmux 3.1 freezes it; leave that mode");
    Ok(Screen { styled: styled.into(), foreground: foreground.into(), paste_flags })
}

/// The screen's text, after up to `history` lines that have scrolled off it.
pub fn text(server: &Server, pane: PaneId, history: u32) -> Result<String> {
    let start = format!("-{}", history.min(i32::MAX as u32));
    server.run(&Script::of(["capture-pane", "-pJ", "-S", &start, "-t", &pane.to_string()]))
}

/// Hands `input` to the program that drew `seen`, all at once, or drops it if another is in the foreground by now.
///
/// Unlike `send-keys`, a buffer passes copy mode by and is not copied to synchronised panes. Nothing is tried twice,
/// because a server that did not answer in time still runs the command when it wakes up.
pub fn write(server: &Server, pane: PaneId, seen: &Screen, input: &str) -> Result<()> {
    let pane = pane.to_string();
    // The picker can write to several panes at once.
    let buffer = format!("claude-sessions-{}-{pane}", std::process::id());
    let delete = Script::of(["delete-buffer", "-b", &buffer]);
    let name = seen.foreground.replace('#', "##").replace(',', "#,").replace('}', "#}");
    let paste = Script::of(["paste-buffer", seen.paste_flags, "-b", &buffer, "-t", &pane]);
    let mut rest = input;
    loop {
        let fits = |&end: &usize| rest.is_char_boundary(end);
        let (part, after) = rest.split_at((0..=LARGEST_PART.min(rest.len())).rfind(fits).unwrap_or_default());
        let flags = if rest.len() == input.len() { "-b" } else { "-ab" };
        let fill = Script::of(["set-buffer", flags, &buffer, "--", part]);
        if after.is_empty() {
            return server
                .run(&fill.then(paste.only_if(&pane, &equal(FOREGROUND, &name))).then(delete))
                .map(drop);
        }
        server.run(&fill).inspect_err(|_| drop(server.start(&delete)))?;
        rest = after;
    }
}

/// A tmux whose `paste-buffer` knows `-S` spells control characters out without it.
fn paste_flags(server: &Server) -> Result<&'static str> {
    static FLAGS: Lazy<Mutex<HashMap<PathBuf, &str>>> = Lazy::new(Mutex::default);
    let known = || FLAGS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(flags) = known().get(server.socket()) {
        return Ok(flags);
    }
    let commands = server.run(&Script::of(["list-commands"]))?;
    let usage = commands.lines().find(|line| line.starts_with("paste-buffer ")).unwrap_or_default();
    let flags = if usage.contains('S') { "-rS" } else { "-r" };
    known().insert(server.socket().into(), flags);
    Ok(flags)
}
