//! Running one of our commands in a tmux popup.

use std::{env, io};

use anyhow::Result;

use super::servers;
use super::variables::POPUP;
use crate::badge::Pane;
use crate::tmux::workspace::popup;

pub fn open(over: &Pane, command: &[String]) -> Result<u8> {
    let program = env::current_exe()?.to_string_lossy().into_owned();
    // The command sees the pane as its own, so that "here" means the same in a popup.
    let start = ["env".into(), format!("{POPUP}=1"), format!("TMUX_PANE={}", over.id), program];
    let scope = Vec::from_iter(servers::is_isolated().then(|| "--isolated".to_owned()));
    popup::open(&over.server, over.id, "claude-sessions", &[&start[..], &scope, command].concat())?;
    Ok(0)
}

pub fn is_inside() -> bool {
    env::var_os(POPUP).is_some()
}

/// A popup closes with its command, so one that has only printed must wait to be read.
pub fn hold() {
    if is_inside() {
        eprint!("\nPress Enter to close.");
        let _ = io::stdin().read_line(&mut String::new());
    }
}

pub fn hold_on_error(result: Result<u8>) -> Result<u8> {
    if result.is_ok() || !is_inside() {
        return result;
    }
    let code = crate::exit::code("claude-sessions", result);
    hold();
    Ok(code)
}
