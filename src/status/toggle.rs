//! `toggle`, which `@claude_badge_toggle_key` runs.

use anyhow::Result;

use super::jump::ClientOption;
use crate::tmux::{Server, plugin};

pub fn run(server: &Server, client_option: &ClientOption) -> Result<u8> {
    client_option.act(server, |_| {
        Ok(Some(match plugin::toggle_clear_on_visit(server)? {
            true => "claude-status: done clears when you look at it",
            false => "claude-status: done stays until the next prompt",
        }))
    })
}
