//! Bringing a session to the user's screen.

use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::launch::PreparedServer;
use super::session::{Kind, Session};
use super::{popup, servers};
use crate::agent::claude::flags;
use crate::badge::Pane;
use crate::tmux::workspace::clients;
use crate::tmux::workspace::windows::Destination;
use crate::tmux::{Client, Server};

/// Switches the user's tmux client to the session. Where that cannot be done this process becomes a client,
/// and the call does not return: give the terminal back first.
pub fn show(session: &Session) -> Result<u8> {
    match (&session.pane, &session.kind) {
        (Some(pane), _) => show_pane(pane, false),
        (None, Kind::Background { job }) => {
            let mut command = session.claude_command()?;
            command.args(flags::attach(job));
            take_over(command, session.label())
        }
        (None, _) => {
            let pid = session.live_process()?.pid;
            bail!("{:?} runs outside tmux, as process {pid}, so it cannot be attached", session.label())
        }
    }
}

/// Fails if nothing on this server could be shown.
pub fn check(server: &Server) -> Result<()> {
    let can_show = is_around(server) || io::stdin().is_terminal() || client_on(server).is_some();
    ensure!(can_show, "there is no terminal to attach");
    Ok(())
}

pub fn show_pane(pane: &Pane, detach_others: bool) -> Result<u8> {
    let server = &pane.server;
    check(server)?;
    PreparedServer::upgrade(server)?;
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
    let mut line = vec!["env".to_owned()];
    for (name, _) in command.get_envs().filter(|(_, value)| value.is_none()) {
        line.extend(["-u".to_owned(), name.to_string_lossy().into()]);
    }
    line.extend(
        command
            .get_envs()
            .filter_map(|(name, value)| Some(format!("{}={}", name.display(), value?.display()))),
    );
    line.extend(words.map(String::from));
    let window = destination.open(&around, window_name, "/", &line)?;
    clients::switch(&around, None, window)?;
    Ok(0)
}
