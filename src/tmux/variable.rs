//! `$TMUX`, by which tmux tells a process which server it was started in.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// tmux writes `SOCKET,PID,SESSION`, but reads only the socket. Scripts therefore leave the rest out, or put 0 there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TmuxVariable {
    pub socket: PathBuf,
    /// The process id that the server had when it set the variable.
    pub server_pid: Option<u32>,
    /// The number in the session's id: 3 for `$3`.
    pub session: Option<u32>,
}

impl TmuxVariable {
    pub const NAME: &str = "TMUX";

    pub fn of_this_process() -> Option<Self> {
        Self::parse(env::var_os(Self::NAME)?)
    }

    pub fn parse(value: impl AsRef<OsStr>) -> Option<Self> {
        // From the end, because the socket's path may have commas of its own.
        let mut socket = value.as_ref().as_bytes();
        let mut numbers = Vec::new();
        while numbers.len() < 2
            && let Some(comma) = socket.iter().rposition(|&byte| byte == b',')
            && let Ok(field) = str::from_utf8(&socket[comma + 1..])
            && field.trim_start_matches(['-', '$']).bytes().all(|byte| byte.is_ascii_digit())
        {
            numbers.insert(0, field.trim_start_matches('$').parse::<u32>().ok());
            socket = &socket[..comma];
        }
        if socket.is_empty() {
            return None;
        }
        let server_pid = numbers.first().copied().flatten().filter(|&pid| pid != 0);
        let session = server_pid.and(numbers.get(1).copied().flatten());
        Some(Self { socket: OsStr::from_bytes(socket).into(), server_pid, session })
    }

    /// The value for a process that belongs to no session, as tmux itself writes it.
    pub(super) fn build(socket: &Path, server_pid: u32) -> OsString {
        let mut value = socket.as_os_str().to_owned();
        value.push(format!(",{server_pid},-1"));
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_socket_is_required() {
        for (value, socket, server_pid, session) in [
            ("/tmp/s,42,3", "/tmp/s", Some(42), Some(3)),
            ("/tmp/s,42,$3", "/tmp/s", Some(42), Some(3)),
            ("/tmp/s,42,-1", "/tmp/s", Some(42), None),
            ("/tmp/s,42", "/tmp/s", Some(42), None),
            ("/tmp/s,0,0", "/tmp/s", None, None),
            ("/tmp/s,,", "/tmp/s", None, None),
            ("/tmp/s", "/tmp/s", None, None),
            ("/tmp/a,b/s,7,42,3", "/tmp/a,b/s,7", Some(42), Some(3)),
        ] {
            let expected = TmuxVariable { socket: socket.into(), server_pid, session };
            assert_eq!(TmuxVariable::parse(value), Some(expected), "{value}");
        }
        assert_eq!(TmuxVariable::parse(""), None);
        assert_eq!(TmuxVariable::parse(",0,0"), None);
    }
}
