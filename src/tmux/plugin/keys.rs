//! Prefix keys. A key that the user names is bound even if it is taken, and given back later. Otherwise an action
//! gets its default key, or another free one if that is taken.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;

use super::names::{PROGRAM, SESSIONS_PROGRAM};
use crate::tmux::bindings::Binding;
use crate::tmux::format::expanded;
use crate::tmux::script::Script;
use crate::tmux::server::Server;

/// What the user is yet to be told about the keys. It waits here while no client is attached.
pub const NOTICE: &str = "@claude_key_notice";
const NOTICE_DURATION: Duration = Duration::from_secs(5);
/// For an action all of whose own keys are taken.
const SPARE_KEYS: [&str; 12] = ["y", "v", "e", "Y", "V", "Q", "W", "X", "Z", "F", "S", "H"];

pub struct Action {
    pub name: &'static str,
    pub option: &'static str,
    /// The default key, and then those to try if it is taken.
    keys: &'static [&'static str],
    /// What `list-keys -N` says of it.
    description: &'static str,
}

const ACTIONS: [Action; 5] = [
    Action {
        name: "next",
        option: "@claude_next_key",
        keys: &["g", "N", "j", "M-g"],
        description: "Go to the Claude pane that most needs you",
    },
    Action {
        name: "back",
        option: "@claude_back_key",
        keys: &["b", "B", "k", "M-b"],
        description: "Go back from that Claude pane",
    },
    Action {
        name: "menu",
        option: "@claude_menu_key",
        keys: &["G", "O", "J", "M-G"],
        description: "Choose a Claude pane from a menu",
    },
    Action {
        name: "pick",
        option: "@claude_pick_key",
        keys: &["a", "A", "P", "M-a"],
        description: "Search and resume Claude conversations",
    },
    Action {
        name: "toggle",
        option: "@claude_badge_toggle_key",
        keys: &[],
        description: "Switch whether a visit clears the done badge",
    },
];

/// An action that should have a key, and how it stands.
pub struct KeyUse {
    pub action: &'static Action,
    /// The key that the user has named, or else the default.
    pub wanted: String,
    /// The key that runs the action now.
    pub bound: Option<String>,
}

enum Choice {
    Off,
    Named(String),
    Default,
}

/// The prefix table as it would be without our keys.
struct UsersKeys {
    bindings: HashMap<String, Binding>,
    /// For each key that we hold, the line that gives it back. It is empty if the key was free.
    replaced: HashMap<String, String>,
}

impl Action {
    fn choice(&self, server: &Server) -> Result<Choice> {
        if self.name == "pick" && server.option(SESSIONS_PROGRAM)?.unwrap_or_default().is_empty() {
            return Ok(Choice::Off);
        }
        Ok(match server.option(self.option)? {
            Some(key) if ["", "off", "none"].contains(&key.as_str()) => Choice::Off,
            Some(key) => Choice::Named(key),
            None if self.keys.is_empty() => Choice::Off,
            None => Choice::Default,
        })
    }

    fn shell_command(&self) -> String {
        match self.name {
            "pick" => format!("{} popup -t #{{pane_id}} pick", expanded(SESSIONS_PROGRAM)),
            name => format!("{} {name} --client #{{q:client_name}}", expanded(PROGRAM)),
        }
    }

    /// Whether the user has put this action on a key by hand.
    fn is_run_by(&self, binding: &Binding) -> bool {
        let command =
            if self.name == "pick" { "popup pick".into() } else { format!("claude-status {}", self.name) };
        binding.command.contains(&command)
    }

    /// The option that records which key we gave the action.
    fn bound_option(&self) -> String {
        format!("{}_bound", self.option)
    }

    /// The option that records what that key did before.
    fn replaced_option(&self) -> String {
        format!("{}_replaced", self.option)
    }

    fn bind(&self, key: &str, replaced: &str) -> Script {
        let note = Script::of(["-N", self.description]);
        let run = Script::of(["run", "-b", &self.shell_command()]);
        Script::source(&format!("bind{note} -T prefix -- {key}{run}"))
            .and(["set", "-g", "--", &self.bound_option(), key])
            .and(["set", "-g", &self.replaced_option(), replaced])
    }
}

impl UsersKeys {
    fn read(server: &Server, all_bindings: &[Binding]) -> Result<Self> {
        let in_prefix_table = all_bindings.iter().filter(|binding| binding.table == "prefix");
        let mut bindings: HashMap<_, _> =
            in_prefix_table.map(|binding| (binding.key.clone(), binding.clone())).collect();
        let mut replaced = HashMap::new();
        for action in &ACTIONS {
            if let Some(key) = server.option(&action.bound_option())?
                && bindings.get(&key).is_some_and(is_ours)
            {
                bindings.remove(&key);
                replaced.insert(key, server.option(&action.replaced_option())?.unwrap_or_default());
            }
        }
        Ok(Self { bindings, replaced })
    }

    fn is_free(&self, key: &str) -> bool {
        !self.bindings.contains_key(key) && self.replaced.get(key).is_none_or(String::is_empty)
    }

    /// The line that binds the key as the user had it.
    fn source(&self, server: &Server, key: &str) -> String {
        let recorded = self.replaced.get(key).cloned();
        recorded.or_else(|| Some(self.bindings.get(key)?.source(server))).unwrap_or_default()
    }

    /// The commands that give back every key that we hold.
    fn restore(&self) -> Script {
        let mut script = Script::default();
        for (key, source) in &self.replaced {
            script = script
                .then(Script::source(&format!("unbind -T prefix -- {key}")))
                .then(Script::source(source));
        }
        for action in &ACTIONS {
            script = script.and(["set", "-gqu", &action.bound_option()]).and([
                "set",
                "-gqu",
                &action.replaced_option(),
            ]);
        }
        script
    }
}

pub fn bind(server: &Server) -> Result<()> {
    let users = UsersKeys::read(server, &server.bindings_for_certain()?)?;
    assign(server, &users, |_| true)
}

/// Finds another key for each action whose default the user has bound since, such as further down in tmux.conf.
pub fn replace_lost(server: &Server, bindings: &[Binding]) -> Result<()> {
    let users = UsersKeys::read(server, bindings)?;
    for action in &ACTIONS {
        let is_lost =
            server.option(&action.bound_option())?.is_some_and(|key| users.bindings.contains_key(&key));
        if is_lost && matches!(action.choice(server)?, Choice::Default) {
            // A named key that the user has bound since stays theirs.
            return assign(server, &users, |key| users.replaced.contains_key(key));
        }
    }
    Ok(())
}

pub fn unbind(server: &Server) -> Result<()> {
    let users = UsersKeys::read(server, &server.bindings_for_certain()?)?;
    server.run(&users.restore().and(["set", "-gqu", NOTICE])).map(drop)
}

/// Shows the [`NOTICE`], if there is one and a client to see it.
pub fn announce(server: &Server) -> Result<()> {
    let Some(notice) = server.option(NOTICE)? else { return Ok(()) };
    // A server that is still reading its configuration cannot list clients.
    for client in server.clients().unwrap_or_default() {
        server.message_for(&client, &format!("claude-status: {notice}"), NOTICE_DURATION)?;
        server.run(&Script::of(["set", "-gqu", NOTICE]))?;
    }
    Ok(())
}

pub fn uses(server: &Server) -> Result<Vec<KeyUse>> {
    let users = UsersKeys::read(server, &server.bindings()?)?;
    let mut uses = Vec::new();
    for action in &ACTIONS {
        let wanted = match action.choice(server)? {
            Choice::Off => continue,
            Choice::Named(key) => key,
            Choice::Default => action.keys[0].to_owned(),
        };
        let ours = server.option(&action.bound_option())?.filter(|key| users.replaced.contains_key(key));
        let by_hand = users.bindings.values().find(|binding| action.is_run_by(binding));
        uses.push(KeyUse { action, wanted, bound: ours.or(by_hand.map(|binding| binding.key.clone())) });
    }
    Ok(uses)
}

/// Gives back all our keys and binds them anew in one script, so that no other process sees a state in between.
fn assign(server: &Server, users: &UsersKeys, may_take_named: impl Fn(&str) -> bool) -> Result<()> {
    let mut assigned: Vec<(&Action, String)> = Vec::new();
    let mut defaults = Vec::new();
    let mut problems = Vec::new();
    for action in &ACTIONS {
        match action.choice(server)? {
            Choice::Off => {}
            Choice::Default => defaults.push(action),
            Choice::Named(key) => match server.key_name(&key) {
                Ok(key) if may_take_named(&key) => assigned.push((action, key)),
                Ok(_) => {}
                Err(error) => problems.push(format!("{}: {error}", action.option)),
            },
        }
    }
    let mut moved = Vec::new();
    for action in defaults {
        let is_free = |key: &str| users.is_free(key) && assigned.iter().all(|(_, taken)| taken != key);
        if !is_free(action.keys[0]) && users.bindings.values().any(|binding| action.is_run_by(binding)) {
            continue;
        }
        let Some(&key) = action.keys.iter().chain(&SPARE_KEYS).find(|key| is_free(key)) else {
            problems.push(format!("no key is free for {}; set {}", action.name, action.option));
            continue;
        };
        if key != action.keys[0] && server.option(&action.bound_option())?.as_deref() != Some(key) {
            moved.push(format!("{key} for {}", action.name));
        }
        assigned.push((action, key.to_owned()));
    }
    if !moved.is_empty() {
        problems.push(format!("key taken, so use prefix {}", moved.join(", ")));
    }

    let mut script = users.restore();
    for (action, key) in assigned {
        script = script.then(action.bind(&key, &users.source(server, &key)));
    }
    if !problems.is_empty() {
        script = script.and(["set", "-g", NOTICE, &problems.join("; ")]);
    }
    server.run(&script).map(drop)
}

fn is_ours(binding: &Binding) -> bool {
    // The last is the toggle key of a server that has run since version 0.1.0.
    [PROGRAM, SESSIONS_PROGRAM, "claude-status: done"].iter().any(|mark| binding.command.contains(mark))
}
