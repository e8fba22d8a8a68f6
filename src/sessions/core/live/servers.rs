//! Which tmux servers `claude-sessions` works with.

use std::env;

use crate::badge::Pane;
use crate::tmux::Server;

const SOCKET_VARIABLE: &str = "CLAUDE_SESSIONS_SOCKET";

/// Our own server, which may not be running.
pub fn isolated() -> Server {
    chosen().unwrap_or_else(|| Server::named("claude-sessions"))
}

/// Where new sessions go.
pub fn for_new_sessions() -> Server {
    at_hand().unwrap_or_else(isolated)
}

/// The one that the user is in or has named, and so means by a pane's id.
pub fn at_hand() -> Option<Server> {
    chosen().or_else(|| Some(Server::surrounding()?.0))
}

/// The servers that are always searched. Any other is found through the Claude that runs in it.
pub fn known() -> Vec<Server> {
    let current = match chosen() {
        Some(_) => Server::surrounding().map(|(server, _)| server),
        None => Some(Server::current()),
    };
    let mut servers: Vec<Server> = current.into_iter().chain([isolated()]).collect();
    servers.dedup_by(|a, b| is_same(a, b));
    servers
}

pub fn is_same(a: &Server, b: &Server) -> bool {
    let real = |server: &Server| server.socket().canonicalize().unwrap_or_else(|_| server.socket().into());
    real(a) == real(b)
}

/// What the user can type to see the pane.
pub fn attach_hint(pane: &Pane) -> String {
    let command = format!("claude-sessions attach {}", pane.id);
    if is_same(&pane.server, &for_new_sessions()) {
        return command;
    }
    let socket = pane.server.socket().to_string_lossy();
    format!("{SOCKET_VARIABLE}={} {command}", shlex::try_quote(&socket).unwrap_or_default())
}

fn chosen() -> Option<Server> {
    env::var_os(SOCKET_VARIABLE).and_then(|path| std::path::absolute(path).ok()).map(Server::at)
}
