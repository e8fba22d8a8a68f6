//! Reading a pane's screen, and typing into it.

use anyhow::Result;

use crate::tmux::{PaneId, Script, Server, input};

impl Server {
    /// What the pane shows, with the escape sequences for colours and attributes.
    pub fn styled_text_of(&self, pane: PaneId) -> Result<String> {
        self.run(&Script::of(["capture-pane", "-ep", "-t", &pane.to_string()]))
    }

    /// Types into a pane, whatever tmux mode it is in, and not into the panes that are synchronised with it.
    pub fn type_into(&self, pane: PaneId, keys: &str) -> Result<()> {
        // It fails if the pane is in no mode.
        let _ = self.run(&Script::of(["send-keys", "-X", "-t", &pane.to_string(), "cancel"]));
        input::write(self, pane, &input::screen(self, pane)?, keys)
    }
}
