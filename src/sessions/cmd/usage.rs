//! `usage`: a Claude that lives as long as its `/usage` panel is open.

use std::io::{self, IsTerminal};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::agent::claude::program;
use crate::agent::claude::status_file::{self, StatusFile};
use crate::badge::Pane;
use crate::sessions::core::popup;
use crate::sessions::core::variables::{PANEL, POPUP, ROLE};
use crate::state::Activity;
use crate::system::{self, Sleeper};

pub fn run() -> Result<u8> {
    if let Some(pane) = Pane::current().filter(|_| !popup::is_inside()) {
        return popup::open(&pane, &["usage".into()]);
    }
    ensure!(io::stdin().is_terminal(), "the usage panel needs a terminal");
    let mut command = Command::new(program::find()?);
    // With no pane, it cannot touch the badge of the one under the popup.
    command
        .args(["--strict-mcp-config", "/usage"])
        .env_remove("TMUX_PANE")
        .env_remove(POPUP)
        .env(ROLE, PANEL);
    let started = system::now() / 1000;
    let mut claude = command.spawn().context("cannot run claude")?;
    let (path, mut sleeper) = (status_file::path(claude.id()), Sleeper::new(&[claude.id()]));
    let mut was_open = false;
    loop {
        // Before Claude's first run there is no folder to watch.
        let longest = (!sleeper.watch(&path)).then_some(100);
        match StatusFile::read(&path, started).and_then(|file| file.status()).map(|status| status.activity) {
            Some(Activity::InDialog) => was_open = true,
            Some(Activity::Idle) if was_open => {
                kill(Pid::from_raw(claude.id() as i32), Signal::SIGTERM)?;
                claude.wait()?;
                return Ok(0);
            }
            _ => {}
        }
        if !sleeper.sleep(None, longest) {
            let status = claude.wait()?;
            ensure!(status.success(), "Claude Code failed ({status})");
            return Ok(0);
        }
    }
}
