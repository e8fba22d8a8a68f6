//! Prefix keys. A default is bound only where the key is free; a key that the user names is theirs to give.

use anyhow::Result;

use super::{CLEAR_ON_VISIT, PROGRAM, SESSIONS_PROGRAM};
use crate::tmux::format::{expanded, is_off};
use crate::tmux::{Script, Server};

pub struct Key {
    pub option: &'static str,
    pub default: Option<&'static str>,
    action: Action,
}

enum Action {
    Toggle,
    /// A `claude-status` command.
    Run(&'static str),
    Pick,
}

pub const KEYS: [Key; 5] = [
    Key { option: "@claude_badge_toggle_key", default: None, action: Action::Toggle },
    Key { option: "@claude_next_key", default: Some("g"), action: Action::Run("next") },
    Key { option: "@claude_back_key", default: Some("b"), action: Action::Run("back") },
    Key { option: "@claude_menu_key", default: Some("G"), action: Action::Run("menu") },
    Key { option: "@claude_pick_key", default: Some("a"), action: Action::Pick },
];

impl Key {
    /// The key that the user wants, and whether they named it.
    pub fn wanted(&self, server: &Server) -> Result<Option<(String, bool)>> {
        Ok(match server.option(self.option)? {
            _ if matches!(self.action, Action::Pick)
                && server.option(SESSIONS_PROGRAM)?.is_none_or(|it| it.is_empty()) =>
            {
                None
            }
            Some(key) => (!["", "off", "none"].contains(&key.as_str())).then_some((key, true)),
            None => self.default.map(|key| (key.to_owned(), false)),
        })
    }

    /// The key that runs this action now.
    pub fn bound(&self, server: &Server) -> Result<Option<String>> {
        Ok(server.option(&self.note("bound"))?.filter(|key| is_ours(&binding(server, key))))
    }

    fn action(&self) -> Script {
        let run = |program, arguments: &str| {
            Script::of(["run", "-b", &format!("{} {arguments}", expanded(program))])
        };
        let switch =
            |value, message| Script::of(["set", "-g", CLEAR_ON_VISIT, value]).and(["display", message]);
        match self.action {
            Action::Run(command) => run(PROGRAM, &format!("{command} --client #{{q:client_name}}")),
            Action::Pick => run(SESSIONS_PROGRAM, "popup -t #{pane_id} pick"),
            Action::Toggle => {
                let on = switch("1", "claude-status: done clears when you look at it").to_string();
                let off = switch("0", "claude-status: done stays until the next prompt").to_string();
                Script::of(["if", "-F", &is_off(CLEAR_ON_VISIT), &on, &off])
            }
        }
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
    [PROGRAM, SESSIONS_PROGRAM, "claude-status: done"].iter().any(|mark| binding.contains(mark))
}
