//! Attached clients: what they show, and showing them a pane or a menu.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::format::{drawn, expanded, literal};
use super::pane_id::PaneId;
use super::plugin::fragments::wants_ascii;
use super::plugin::names::PROGRAM;
use super::script::Script;
use super::server::Server;

/// A menu's command returns when the user has chosen.
const MENU_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone, Debug)]
pub struct Client {
    pub name: String,
    pub pid: u32,
    /// Empty for a control-mode client.
    pub tty: String,
    pub terminal: String,
    pub session_id: String,
    pub pane: PaneId,
    pub visible_panes: Vec<PaneId>,
    pub is_zoomed: bool,
    pub is_focused: bool,
    pub wants_ascii: bool,
    pub last_active: u64,
    pub width: usize,
    pub height: usize,
}

pub struct MenuItem {
    pub text: String,
    pub key: Option<char>,
    /// The `claude-status` command that runs when it is chosen. It is not quoted, so it must be plain words.
    pub command: String,
}

impl Script {
    /// Zooms the pane, unless its window is zoomed already.
    pub fn zoom(pane: PaneId) -> Self {
        let target = pane.to_string();
        Self::of(["resize-pane", "-Zt", &target]).only_if(&target, "#{?window_zoomed_flag,0,1}")
    }
}

impl Server {
    pub fn clients(&self) -> Result<Vec<Client>> {
        let fields = [
            "#{client_name}",
            "#{client_pid}",
            "#{?client_control_mode,,#{client_tty}}",
            "#{client_termname}",
            "#{session_id}",
            "#{pane_id}",
            "#{?window_zoomed_flag,zoomed #{pane_id},#{P:#{pane_id} }}",
            // Before 3.3 tmux does not tell whether a terminal has the focus.
            "#{||:#{m:*focused*,#{client_flags}},#{m/r:^3[.][12]([^0-9]|$),#{version}}}",
            &wants_ascii(),
            "#{client_activity}",
            "#{client_width}",
            "#{client_height}",
        ];
        let client = |[
            name,
            pid,
            tty,
            terminal,
            session_id,
            pane,
            visible,
            focused,
            ascii,
            active,
            width,
            height,
        ]: [String; 12]| {
            Some(Client {
                name,
                pid: pid.parse().ok()?,
                tty,
                terminal,
                session_id,
                pane: pane.parse().ok()?,
                visible_panes: visible.split_whitespace().filter_map(|pane| pane.parse().ok()).collect(),
                is_zoomed: visible.starts_with("zoomed"),
                is_focused: focused == "1",
                wants_ascii: ascii == "1",
                last_active: active.parse().unwrap_or(0),
                width: width.parse().unwrap_or(80),
                height: height.parse().unwrap_or(24),
            })
        };
        Ok(self.list(&["list-clients"], fields)?.into_iter().filter_map(client).collect())
    }

    /// The commands that bring a pane to the front: on the client's screen, or else in its own session.
    pub fn bring_to_front(&self, client: Option<&Client>, pane: PaneId) -> Result<Script> {
        let target = pane.to_string();
        let Some(client) = client else {
            return Ok(Script::of(["select-window", "-t", &target]).and(["select-pane", "-t", &target]));
        };
        // A linked window is in several sessions. The client's own is best.
        let in_own_session =
            format!("{}:{}.{pane}", client.session_id, self.expand(&target, "#{window_id}")?);
        let is_there = self.run(&Script::of(["has", "-t", &in_own_session])).is_ok();
        Ok(Script::of([
            "switch-client",
            "-c",
            &client.name,
            "-t",
            if is_there { &in_own_session } else { &target },
        ]))
    }

    /// Opens a window that runs the command, in the client's session, without selecting it.
    pub fn new_window(
        &self,
        client: Option<&Client>,
        name: &str,
        folder: Option<&Path>,
        command: &Command,
    ) -> Result<PaneId> {
        let session = client.map_or(String::new(), |client| client.session_id.clone()) + ":";
        let folder = literal(&folder.unwrap_or(Path::new("/")).to_string_lossy());
        let mut words = [
            "new-window",
            "-dP",
            "-F",
            "#{pane_id}",
            "-t",
            &session,
            "-c",
            &folder,
            "-n",
            &drawn(name),
            "env",
        ]
        .map(String::from)
        .to_vec();
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => words.push(format!("{}={}", name.display(), value.display())),
                None => words.extend(["-u".into(), name.display().to_string()]),
            }
        }
        words.extend(
            [command.get_program()].into_iter().chain(command.get_args()).map(|it| it.display().to_string()),
        );
        self.run_for_new_pane(&Script::of(words))
    }

    pub fn menu(&self, client: &Client, title: &str, items: &[MenuItem]) -> Result<()> {
        let mut words =
            ["display-menu", "-c", &client.name, "-T", title, "-xC", "-yC", "--"].map(String::from).to_vec();
        for item in items {
            let command = format!("{} {} --client #{{q:client_name}}", expanded(PROGRAM), item.command);
            // A menu expands its commands, and so does `run`.
            let run = Script::of(["run", "-b", &literal(&command)]);
            let key = item.key.map(String::from).unwrap_or_default();
            words.extend([drawn(&item.text), key, run.to_string()]);
        }
        self.clone().with_timeout(MENU_TIMEOUT).run(&Script::of(words)).map(drop)
    }
}
