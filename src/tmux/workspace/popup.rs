//! A program in front of the user's work, for as long as it runs.

use anyhow::{Context, Result, ensure};

use super::clients;
use crate::tmux::format::literal;
use crate::tmux::{PaneId, Script, Server};

/// Over the pane, or in a window of its own on tmux 3.1, which has no popups.
pub fn open(server: &Server, over: PaneId, name: &str, command: &[String]) -> Result<()> {
    let target = over.to_string();
    let session = server.expand(&target, "#{session_id}")?;
    let client = clients::likeliest(server, Some(&session)).context("no tmux client is attached")?;
    let folder = literal(&server.pane(over)?.folder.to_string_lossy());
    let version = server.version()?;
    if version < (3, 2) {
        let session = format!("{session}:");
        let window = ["new-window", "-t", &session, "-n", name, "-c", &folder];
        return server
            .run(&Script::of(window.into_iter().chain(command.iter().map(String::as_str))))
            .map(drop);
    }
    let line = shlex::try_join(command.iter().map(String::as_str))?;
    let popup =
        ["display-popup", "-E", "-w", "90%", "-h", "85%", "-c", &client.name, "-t", &target, "-d", &folder];
    let words = if version < (3, 3) { &[line] } else { command };
    let script = Script::of(popup.into_iter().chain(words.iter().map(String::as_str)));
    // tmux answers only when the popup closes, with the exit code of its program.
    let output = server.program().args(script.arguments()).output().context("cannot run tmux")?;
    ensure!(output.stderr.is_empty(), "tmux: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}
