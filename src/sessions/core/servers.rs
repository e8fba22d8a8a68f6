//! Which tmux servers `claude-sessions` works with. No command chooses one in any other way.

use std::env;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::badge::Pane;
use crate::tmux::Server;

const SOCKET_VARIABLE: &str = "CLAUDE_SESSIONS_SOCKET";

static IS_ISOLATED: AtomicBool = AtomicBool::new(false);

/// Obeys `--isolated` for the rest of this process: only the isolated server and its sessions count.
pub fn isolate() {
    IS_ISOLATED.store(true, Ordering::Relaxed);
}

pub fn is_isolated() -> bool {
    IS_ISOLATED.load(Ordering::Relaxed)
}

/// Our own server, which may not be running.
pub fn isolated() -> Server {
    from_variable().unwrap_or_else(|| Server::named("claude-sessions"))
}

/// The server that the user has named or is inside, and so means by a pane's id.
pub fn selected() -> Option<Server> {
    if is_isolated() {
        return Some(isolated());
    }
    from_variable().or_else(|| Some(Server::surrounding()?.0))
}

pub fn for_new_sessions() -> Server {
    selected().unwrap_or_else(isolated)
}

/// The servers that are always searched. Any other is found through a Claude that runs in it.
pub fn known() -> Vec<Server> {
    if is_isolated() {
        return vec![isolated()];
    }
    let current = match from_variable() {
        Some(_) => Server::surrounding().map(|(server, _)| server),
        None => Some(Server::current()),
    };
    let mut servers: Vec<Server> = current.into_iter().chain([isolated()]).collect();
    servers.dedup_by(|a, b| is_same(a, b));
    servers
}

/// Whether sessions in this server count. `None` stands for those that run outside tmux.
pub fn is_in_scope(server: Option<&Server>) -> bool {
    !is_isolated() || server.is_some_and(|server| is_same(server, &isolated()))
}

pub fn is_same(a: &Server, b: &Server) -> bool {
    let real = |server: &Server| server.socket().canonicalize().unwrap_or_else(|_| server.socket().into());
    a.socket() == b.socket() || real(a) == real(b)
}

/// What the user can type to see the pane.
pub fn attach_hint(pane: &Pane) -> String {
    let command = format!("claude-sessions attach {}", pane.id);
    if !is_isolated() && is_same(&pane.server, &for_new_sessions()) {
        return command;
    }
    let socket = pane.server.socket().to_string_lossy();
    format!("{SOCKET_VARIABLE}={} {command}", shlex::try_quote(&socket).unwrap_or_default())
}

fn from_variable() -> Option<Server> {
    env::var_os(SOCKET_VARIABLE).and_then(|path| std::path::absolute(path).ok()).map(Server::at)
}
