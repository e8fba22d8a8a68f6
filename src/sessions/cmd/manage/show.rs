//! `attach`: bringing a session to the user's screen.

use std::env;
use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::{list, popup};
use crate::badge::Pane;
use crate::sessions::core::launch::{Site, claude_program};
use crate::sessions::core::live::{self, Kind, Live, servers};
use crate::tmux::workspace::clients;
use crate::tmux::workspace::windows::{self, Destination};
use crate::tmux::{Client, Server};

#[derive(clap::Args)]
pub struct Arguments {
    /// A name, id prefix or pane [default: the session that most needs you, in this folder if it has any]
    name: Option<String>,
    /// Detach the other clients of its tmux session
    #[arg(short, long)]
    detach_others: bool,
}

pub fn run(Arguments { name, detach_others }: Arguments) -> Result<u8> {
    // Until its first dialogs are answered, a Claude is only a pane.
    if let Some(pane) = name.as_deref().and_then(pane_of_ours) {
        return show_pane(&pane, detach_others);
    }
    let live = match name {
        Some(name) => live::resolve(&name)?,
        None => {
            let here = env::current_dir().unwrap_or_default();
            let shown = live::list().into_iter().filter(|live| live.pane.is_some());
            let best = shown.min_by_key(|live| (live.cwd != here, list::urgency(live)));
            best.context("no session is running in tmux; `claude-sessions` starts one")?
        }
    };
    match &live.pane {
        Some(pane) => show_pane(pane, detach_others),
        None => show(&live),
    }
}

/// Switches the user's tmux client to the session. Where that cannot be done this process becomes a client,
/// and the call does not return: give the terminal back first.
pub fn show(live: &Live) -> Result<u8> {
    match (&live.pane, &live.kind) {
        (Some(pane), _) => show_pane(pane, false),
        (None, Kind::Background { job }) => {
            let mut command = Command::new(claude_program()?);
            command.args(["attach", job]);
            take_over(command, &live.name)
        }
        (None, _) => {
            bail!("{:?} runs outside tmux, as process {}, so it cannot be attached", live.name, live.pid)
        }
    }
}

/// Fails if nothing on this server could be shown.
pub(super) fn check(server: &Server) -> Result<()> {
    let can_show = is_around(server) || io::stdin().is_terminal() || client_on(server).is_some();
    ensure!(can_show, "there is no terminal to attach");
    Ok(())
}

pub(super) fn show_pane(pane: &Pane, detach_others: bool) -> Result<u8> {
    let server = &pane.server;
    check(server)?;
    Site::upgrade(server)?;
    let client = client_on(server);
    clients::switch(server, client.as_ref(), pane.id)?;
    if detach_others {
        clients::detach_others(server, pane.id, client.as_ref())?;
    }
    if client.is_some() || is_around(server) {
        return Ok(0);
    }
    take_over(clients::attach_command(server, pane.id), "claude")
}

fn pane_of_ours(id: &str) -> Option<Pane> {
    let server = servers::for_new_sessions();
    windows::marked(&server).iter().find(|pane| pane.id.to_string() == id && !pane.folder.is_empty())?;
    Pane::find(&server, id).ok()
}

fn is_around(server: &Server) -> bool {
    Server::surrounding().is_some_and(|(around, _)| servers::is_same(&around, server))
}

/// The client of that server through which the user sees us, directly or with our own server nested in it.
fn client_on(server: &Server) -> Option<Client> {
    let (around, _) = Server::surrounding()?;
    let Destination::Existing(session) = Destination::current(&around)? else { return None };
    let ours = clients::likeliest(&around, Some(&session))?;
    if is_around(server) {
        return Some(ours);
    }
    clients::likeliest(server, Some(&clients::session_around(server, &ours.name)?))
}

/// Runs a program in this terminal. A popup is no place to work in, so from there it gets a window.
fn take_over(mut command: Command, window_name: &str) -> Result<u8> {
    let around = Server::current();
    let Some(destination) = popup::is_inside().then(|| Destination::current(&around)).flatten() else {
        let error = command.exec();
        return Err(error).with_context(|| format!("cannot run {}", command.get_program().display()));
    };
    let words =
        [command.get_program()].into_iter().chain(command.get_args()).map(|word| word.to_string_lossy());
    let words: Vec<String> =
        ["env", "-u", "TMUX"].map(String::from).into_iter().chain(words.map(String::from)).collect();
    let window = destination.open(&around, window_name, "/", &words)?;
    clients::switch(&around, None, window)?;
    Ok(0)
}
