//! Making windows, in the tmux session where they belong.

use std::env;
use std::path::Path;

use anyhow::Result;

use super::Mark;
use crate::tmux::format::{drawn, literal, var};
use crate::tmux::{PaneId, Script, Server, TmuxVariable};

/// On a tmux session that stands for a project: its folder.
const PROJECT: &str = "@claude_project";

/// A session by its id, or one that is yet to be made.
#[derive(Clone, PartialEq)]
pub enum Destination {
    Existing(String),
    New { name: String, project: Option<String> },
}

impl Destination {
    /// The session that this process was started in, if that is on this server.
    pub fn current(server: &Server) -> Option<Self> {
        Server::surrounding().filter(|(_, pid)| server.pid().is_ok_and(|found| found == *pid))?;
        // A popup or a key's command has no pane, but `TMUX` ends in its session's number.
        let number = || Some(format!("${}:", TmuxVariable::of_this_process()?.session?));
        let (_, pane) = server.find_pane(&env::var("TMUX_PANE").ok().or_else(number)?).ok()?;
        server.expand(&pane.to_string(), "#{session_id}").ok().map(Self::Existing)
    }

    pub fn named(server: &Server, name: &str) -> Self {
        match sessions(server).into_iter().find(|[_, found, _]| found == name) {
            Some([id, ..]) => Self::Existing(id),
            None => Self::New { name: name.into(), project: None },
        }
    }

    pub fn project(server: &Server, folder: &str) -> Self {
        let sessions = sessions(server);
        match sessions.iter().find(|[.., project]| project == folder) {
            Some([id, ..]) => Self::Existing(id.clone()),
            None => {
                let is_taken = |name: &str| sessions.iter().any(|[_, taken, _]| taken == name);
                Self::New { name: session_name(Path::new(folder), is_taken), project: Some(folder.into()) }
            }
        }
    }

    /// Opens a window, without selecting it. `command` is a program and at least one argument.
    pub fn open(&self, server: &Server, name: &str, folder: &str, command: &[String]) -> Result<PaneId> {
        let session = match self {
            Self::Existing(id) => format!("{id}:"),
            Self::New { name, .. } => literal(name),
        };
        let mut words = match self {
            Self::Existing(_) => vec!["new-window", "-t", &session],
            Self::New { .. } => vec!["new-session", "-E", "-s", &session, "-x", "160", "-y", "50"],
        };
        let folder_format = literal(folder);
        words.extend(["-dP", "-F", "#{pane_id}", "-c", &folder_format]);
        words.extend(command.iter().map(String::as_str));
        let mut script = Script::of(words);
        if let Self::New { name, .. } = self {
            // In the same script, or tmux would end the session before anyone could attach to it.
            script = script.and(["set", "-t", &format!("={name}:"), "destroy-unattached", "off"]);
        }
        let pane = server.run_for_new_pane(&script)?;
        let target = pane.to_string();
        let mut labels = Script::of(["rename-window", "-t", &target, "--", &drawn(name)]);
        if let Self::New { project: Some(project), .. } = self {
            labels = labels.and(["set", "-t", &target, PROJECT, project]);
        }
        // The program may have ended already, which its starter will find out.
        let _ = server.run(&labels.then(close_on_exit(pane)));
        Ok(pane)
    }

    /// Moves a spare's window here.
    pub fn adopt(&self, server: &Server, pane: PaneId, folder: &str) -> Result<()> {
        let (flags, target) = match self {
            Self::Existing(id) => ("-d", format!("{id}:")),
            // A session cannot be made empty.
            Self::New { .. } => {
                let placeholder = self.open(server, "", folder, &["sleep".into(), "10".into()])?;
                ("-k", server.expand(&placeholder.to_string(), "#{session_id}:#{window_index}")?)
            }
        };
        let pane = pane.to_string();
        let moved = Script::of(["move-window", flags, "-s", &pane, "-t", &target]);
        server.run(&moved.and(["set", "-put", &pane, Mark::Spare.option()])).map(drop)
    }
}

/// Makes a pane close with its program even under `remain-on-exit`, also if that program has ended already.
pub(super) fn close_on_exit(pane: PaneId) -> Script {
    let target = pane.to_string();
    let close = Script::of(["kill-pane", "-t", &target]).only_if(&target, "#{pane_dead}");
    Script::of(["set", "-pt", &target, "remain-on-exit", "off"]).then(close)
}

pub fn close(server: &Server, pane: PaneId) {
    // It may have closed by itself.
    let _ = server.run(&Script::of(["kill-pane", "-t", &pane.to_string()]));
}

fn sessions(server: &Server) -> Vec<[String; 3]> {
    server.list(&["list-sessions"], ["#{session_id}", "#{session_name}", &var(PROJECT)]).unwrap_or_default()
}

/// The folder's name, then with its parent's, then with a number. tmux reads much punctuation as a target.
fn session_name(folder: &Path, is_taken: impl Fn(&str) -> bool) -> String {
    let part = |path: &Path| {
        let name = path.file_name().map_or("root".into(), |name| name.to_string_lossy());
        name.replace(|letter: char| !letter.is_alphanumeric() && letter != '_', "-")
            .trim_start_matches('-')
            .to_owned()
    };
    let short = part(folder);
    let long = format!("{}/{short}", part(folder.parent().unwrap_or(folder)));
    let numbered = (2..).map(|number| format!("{long}-{number}"));
    let mut names = [short, long.clone()].into_iter().chain(numbered);
    names.find(|name| !name.is_empty() && !is_taken(name)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn session_names_are_plain_and_free() {
        let name = |folder, taken: &[&str]| session_name(Path::new(folder), |name| taken.contains(&name));
        assert_eq!(name("/code/.my.app:2", &[]), "my-app-2");
        assert_eq!(name("/code/日本", &[]), "日本");
        assert_eq!(name("/", &[]), "root");
        assert_eq!(name("/code/$#", &[]), "code/");
        assert_eq!(name("/code/api", &["api"]), "code/api");
        assert_eq!(name("/code/api", &["api", "code/api"]), "code/api-2");
    }
}
