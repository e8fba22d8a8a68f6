//! Putting a pane on the user's screen.

use std::process::Command;

use anyhow::Result;

use crate::tmux::{Client, PaneId, Script, Server};

/// The client that the user last typed in, preferring those that show `session` (an id).
pub fn likeliest(server: &Server, session: Option<&str>) -> Option<Client> {
    let clients = server.clients().ok()?.into_iter();
    clients.max_by_key(|client| (Some(client.session_id.as_str()) == session, client.last_active))
}

/// The id of the server's session that holds a terminal, as it holds that of a nested client.
pub fn session_around(server: &Server, terminal: &str) -> Option<String> {
    server.panes().ok()?.into_iter().find(|pane| pane.tty == terminal).map(|pane| pane.session_id)
}

/// Makes the pane its session's current one, and takes the client there.
pub fn switch(server: &Server, client: Option<&Client>, pane: PaneId) -> Result<()> {
    server.run(&server.bring_to_front(client, pane)?).map(drop)
}

/// The program that shows the pane's session in this terminal, even from inside another tmux.
pub fn attach_command(server: &Server, pane: PaneId) -> Command {
    let mut command = server.program();
    command.args(["attach-session", "-t", &pane.to_string()]).env_remove("TMUX").env_remove("TMUX_PANE");
    command
}

/// Detaches the clients of the pane's session.
pub fn detach_others(server: &Server, pane: PaneId, except: Option<&Client>) -> Result<()> {
    let session = server.expand(&pane.to_string(), "#{session_id}")?;
    detach(server, |client| {
        client.session_id == session && except.is_none_or(|kept| kept.name != client.name)
    })
}

/// Detaches the clients that show the pane.
pub fn detach_viewers(server: &Server, pane: PaneId) -> Result<()> {
    detach(server, |client| client.visible_panes.contains(&pane))
}

fn detach(server: &Server, is_meant: impl Fn(&Client) -> bool) -> Result<()> {
    let mut meant = server.clients()?.into_iter().filter(is_meant);
    meant.try_for_each(|client| server.run(&Script::of(["detach-client", "-t", &client.name])).map(drop))
}
