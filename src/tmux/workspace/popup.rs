//! A program in front of the user's work, for as long as it runs.

use anyhow::{Context, Result, ensure};

use super::clients;
use super::windows::Destination;
use crate::tmux::format::literal;
use crate::tmux::{PaneId, Script, Server};

/// Over the pane, or in a window of its own on tmux 3.1, which has no popups.
pub fn open(server: &Server, over: PaneId, name: &str, command: &[String]) -> Result<()> {
    let target = over.to_string();
    let session = server.expand(&target, "#{session_id}")?;
    let client = clients::likeliest(server, Some(&session)).context("no tmux client is attached")?;
    let folder = server.pane(over)?.folder.to_string_lossy().into_owned();
    let version = server.version()?;
    if version < (3, 2) {
        let window = Destination::Existing(session).open(server, name, &folder, command)?;
        // A command that has ended already leaves nothing to show.
        let _ = clients::switch(server, None, window);
        return Ok(());
    }
    let folder = literal(&folder);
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
