//! Prefix keys. A default is bound only where the key is free; a key that the user names is theirs to give.

use anyhow::Result;

use super::{CLEAR_ON_VISIT, PROGRAM};
use crate::tmux::format::{expanded, is_off};
use crate::tmux::{Script, Server};

pub struct Key {
    pub option: &'static str,
    pub default: Option<&'static str>,
    /// The `claude-status` command that it runs.
    command: Option<&'static str>,
}

pub const KEYS: [Key; 4] = [
    Key { option: "@claude_badge_toggle_key", default: None, command: None },
    Key { option: "@claude_next_key", default: Some("g"), command: Some("next") },
    Key { option: "@claude_back_key", default: Some("b"), command: Some("back") },
    Key { option: "@claude_menu_key", default: Some("G"), command: Some("menu") },
];

impl Key {
    /// The key that the user wants, and whether they named it.
    pub fn wanted(&self, server: &Server) -> Result<Option<(String, bool)>> {
        Ok(match server.option(self.option)? {
            Some(key) => (!["", "off", "none"].contains(&key.as_str())).then_some((key, true)),
            None => self.default.map(|key| (key.to_owned(), false)),
        })
    }

    /// The key that runs this action now.
    pub fn bound(&self, server: &Server) -> Result<Option<String>> {
        Ok(server.option(&self.note("bound"))?.filter(|key| is_ours(&binding(server, key))))
    }

    fn action(&self) -> Script {
        let switch =
            |value, message| Script::of(["set", "-g", CLEAR_ON_VISIT, value]).and(["display", message]);
        let Some(command) = self.command else {
            let on = switch("1", "claude-status: done clears when you look at it").to_string();
            let off = switch("0", "claude-status: done stays until the next prompt").to_string();
            return Script::of(["if", "-F", &is_off(CLEAR_ON_VISIT), &on, &off]);
        };
        Script::of(["run", "-b", &format!("{} {command} --client #{{q:client_name}}", expanded(PROGRAM))])
    }

    fn note(&self, what: &str) -> String {
        format!("{}_{what}", self.option)
    }
}

pub fn bind(server: &Server) -> Result<()> {
    unbind(server)?;
    // Named keys first, so that they win over our own defaults.
    for pass_is_named in [true, false] {
        for action in &KEYS {
            let Some((key, _)) = action.wanted(server)?.filter(|(_, named)| *named == pass_is_named) else {
                continue;
            };
            let replaced = binding(server, &key);
            if pass_is_named || replaced.is_empty() {
                let bind = Script::of(["bind", "--", &key, &action.action().to_string()]);
                let note = Script::of(["set", "-g", &action.note("bound"), &key]);
                if let Err(error) =
                    server.run(&bind.then(note).and(["set", "-g", &action.note("replaced"), &replaced]))
                {
                    let _ = server.message(None, &format!("claude-status: {}: {error}", action.option));
                }
            }
        }
    }
    Ok(())
}

/// Gives each key back what it did before.
pub fn unbind(server: &Server) -> Result<()> {
    for action in KEYS.iter().rev() {
        if let Some(key) = action.bound(server)? {
            let replaced = server.option(&action.note("replaced"))?.unwrap_or_default();
            server.run(&Script::of(["unbind", "--", &key]).and(["if", "-F", "1", &replaced]))?;
        }
        server.run(&Script::of(["set", "-gqu", &action.note("bound")]).and([
            "set",
            "-gqu",
            &action.note("replaced"),
        ]))?;
    }
    Ok(())
}

/// The command that would bind the key as it is now, or nothing if it is free.
fn binding(server: &Server, key: &str) -> String {
    server.run(&Script::of(["list-keys", "-T", "prefix", "--", key])).unwrap_or_default()
}

fn is_ours(binding: &str) -> bool {
    binding.contains(PROGRAM) || binding.contains("claude-status: done")
}
