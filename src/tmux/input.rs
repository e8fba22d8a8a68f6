//! Writing to a pane's program, and reading what it draws.

use anyhow::{Result, ensure};

use super::format::equal;
use super::{PaneId, Script, Server};

/// Well inside tmux's limit on one command.
const PART: usize = 12_000;
const FOREGROUND: &str = "#{pane_current_command}";

/// A pane at one moment.
pub struct Screen {
    /// With the escape sequences for colours and attributes.
    pub styled: String,
    foreground: String,
}

pub fn screen(server: &Server, pane: PaneId) -> Result<Screen> {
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
    Ok(Screen { styled: styled.into(), foreground: foreground.into() })
}

/// The screen's text, after up to `history` lines that have scrolled off it.
pub fn text(server: &Server, pane: PaneId, history: u32) -> Result<String> {
    let start = format!("-{}", history.min(i32::MAX as u32));
    server.run(&Script::of(["capture-pane", "-pJ", "-S", &start, "-t", &pane.to_string()]))
}

/// Hands `input` to the program that drew `seen`, all at once, or drops it if another is in the foreground by now.
///
/// Unlike `send-keys`, a buffer passes copy mode by and is not copied to synchronised panes.
pub fn write(server: &Server, pane: PaneId, seen: &Screen, input: &str) -> Result<()> {
    let (pane, buffer) = (pane.to_string(), format!("claude-sessions-{}", std::process::id()));
    let mut rest = input;
    while !rest.is_empty() {
        let end = (0..=PART.min(rest.len())).rfind(|&end| rest.is_char_boundary(end)).unwrap_or_default();
        let flags = if rest.len() == input.len() { "-b" } else { "-ab" };
        server.run(&Script::of(["set-buffer", flags, &buffer, "--", &rest[..end]]))?;
        rest = &rest[end..];
    }
    let name = seen.foreground.replace('#', "##").replace(',', "#,").replace('}', "#}");
    let paste = |flags| {
        let script = Script::of(["paste-buffer", flags, "-b", &buffer, "-t", &pane]);
        server.run(&script.only_if(&pane, &equal(FOREGROUND, &name)))
    };
    // A tmux that knows `-S` spells control characters out without it.
    let pasted = paste("-rS").or_else(|_| paste("-r"));
    server.run(&Script::of(["delete-buffer", "-b", &buffer]))?;
    pasted.map(drop)
}
