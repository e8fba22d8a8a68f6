//! `usage`: a Claude that lives as long as its `/usage` panel is open.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use anyhow::{Context, Result, ensure};
use nix::pty::openpty;
use nix::sys::termios::{SetArg, Termios, cfmakeraw, tcgetattr, tcsetattr};

use crate::agent::claude::status_file::{self, StatusFile};
use crate::agent::claude::{flags, program};
use crate::badge::Pane;
use crate::sessions::core::variables::{PANEL, POPUP, ROLE};
use crate::sessions::core::{popup, terminate};
use crate::state::{Activity, Millis};
use crate::system::Sleeper;
use crate::system::process::Process;

/// For when the kernel will not watch the status file.
const POLL_INTERVAL: Millis = 100;

/// Whether the user has pressed `q`, so that it is no failure when Claude ends by a signal.
static HAS_QUIT: AtomicBool = AtomicBool::new(false);

pub fn run() -> Result<u8> {
    if !popup::is_inside()
        && let Some(pane) = Pane::current()
    {
        return popup::open(&pane, &["usage".into()]);
    }
    ensure!(io::stdin().is_terminal(), "the usage panel needs a terminal");
    let mut command = Command::new(program::find()?);
    // With no pane, it cannot touch the badge of the one under the popup.
    command.args(flags::USAGE_PANEL).env_remove("TMUX_PANE").env_remove(POPUP).env(ROLE, PANEL);

    // The panel ignores `q`, so Claude reads from a terminal of ours, and we see each key first.
    let keyboard = RawKeyboard::new()?;
    let terminal = openpty(None, &keyboard.raw).context("cannot open a pseudo-terminal")?;
    let mut claude = command.stdin(terminal.slave).spawn().context("cannot run claude")?;
    let process = Process::find(claude.id()).context("Claude Code ended at once")?;
    thread::spawn(move || {
        let mut to_claude = File::from(terminal.master);
        if forward_until_q(&mut to_claude).is_ok() {
            HAS_QUIT.store(true, Ordering::SeqCst);
            let _ = terminate::within(process, terminate::GRACE);
        }
    });
    let was_closed = wait_until_closed(process);
    terminate::within(process, terminate::GRACE)?;
    let status = claude.wait()?;
    ensure!(
        was_closed || HAS_QUIT.load(Ordering::SeqCst) || status.success(),
        "Claude Code failed ({status})"
    );
    Ok(0)
}

/// False if Claude ends first.
fn wait_until_closed(process: Process) -> bool {
    let path = status_file::path(process.pid);
    let mut sleeper = Sleeper::new(&[process.pid]);
    let mut was_open = false;
    loop {
        let longest = if sleeper.watch(&path) { None } else { Some(POLL_INTERVAL) };
        let status = StatusFile::read(&path, process).and_then(|file| file.status());
        match status.map(|status| status.activity) {
            Some(Activity::InDialog) => was_open = true,
            Some(Activity::Idle) if was_open => return true,
            _ => {}
        }
        if !sleeper.sleep(None, longest) {
            return false;
        }
    }
}

/// Returns when `q` is pressed, or the terminal closes.
fn forward_until_q(to_claude: &mut File) -> io::Result<()> {
    // Claude may have switched the terminal to one of the two ways of reporting keys with their modifiers.
    const QUIT: [&[u8]; 4] = [b"", b"q", b"\x1b[113u", b"\x1b[27;1;113~"];
    let mut buffer = [0; 1024];
    loop {
        let length = nix::unistd::read(io::stdin().as_fd(), &mut buffer)?;
        if QUIT.contains(&&buffer[..length]) {
            return Ok(());
        }
        to_claude.write_all(&buffer[..length])?;
    }
}

/// Until it is dropped, keys arrive one by one and are not echoed. Output is as before.
struct RawKeyboard {
    before: Termios,
    raw: Termios,
}

impl RawKeyboard {
    fn new() -> Result<Self> {
        let before = tcgetattr(io::stdin())?;
        let mut raw = before.clone();
        cfmakeraw(&mut raw);
        raw.output_flags = before.output_flags;
        tcsetattr(io::stdin(), SetArg::TCSANOW, &raw)?;
        Ok(Self { before, raw })
    }
}

impl Drop for RawKeyboard {
    fn drop(&mut self) {
        let _ = tcsetattr(io::stdin(), SetArg::TCSANOW, &self.before);
    }
}
