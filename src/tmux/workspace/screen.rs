//! Reading a pane's screen, and typing a command into its shell.

use anyhow::Result;

use crate::tmux::{PaneId, Script, Server, input};

impl Server {
    /// What the pane shows, with wrapped lines joined and empty ones left out.
    pub fn text_of(&self, pane: PaneId) -> Result<String> {
        let screen = input::text(self, pane, 0)?;
        Ok(screen.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"))
    }

    /// What the pane shows, with the escape sequences for colours and attributes.
    pub fn styled_text_of(&self, pane: PaneId) -> Result<String> {
        self.run(&Script::of(["capture-pane", "-ep", "-t", &pane.to_string()]))
    }

    /// Has the pane's shell run a command. What was half typed there is a `C-y` away.
    pub fn type_command(&self, pane: PaneId, words: &[String]) -> Result<()> {
        // The space keeps it out of most shells' history.
        let line = format!(" {}", shlex::try_join(words.iter().map(String::as_str))?);
        let target = pane.to_string();
        let _ = self.run(&Script::of(["send-keys", "-X", "-t", &target, "cancel"]));
        let keys = Script::of(["send-keys", "-t", &target, "C-e", "C-u"])
            .and(["send-keys", "-t", &target, "-l", &line])
            .and(["send-keys", "-t", &target, "Enter"]);
        self.run(&keys).map(drop)
    }
}
