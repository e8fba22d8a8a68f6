//! Raw mode and the alternate screen, undone however the process ends.

use std::io::{self, Write};
use std::mem::MaybeUninit;
use std::panic;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use nix::errno::Errno;
use nix::libc::{self, c_int};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use ratatui::crossterm::terminal::{disable_raw_mode, enable_raw_mode};

/// The alternate screen and bracketed paste.
const ENTER: &[u8] = b"\x1b[?1049h\x1b[2J\x1b[?2004h";
const LEAVE: &[u8] = b"\x1b[?2004l\x1b[0m\x1b[?1049l\x1b[?25h";

static ORIGINAL: OnceLock<libc::termios> = OnceLock::new();
static ENTERED: AtomicBool = AtomicBool::new(false);

pub struct Raw {
    previous: Vec<(Signal, SigAction)>,
}

impl Raw {
    pub fn enter() -> Result<Raw> {
        let mut modes = MaybeUninit::uninit();
        // SAFETY: tcgetattr fills `modes` whenever it succeeds.
        let modes = unsafe {
            Errno::result(libc::tcgetattr(libc::STDIN_FILENO, modes.as_mut_ptr()))?;
            modes.assume_init()
        };
        if ORIGINAL.set(modes).is_ok() {
            let report = panic::take_hook();
            panic::set_hook(Box::new(move |panic| {
                restore();
                report(panic);
            }));
        }
        let action =
            SigAction::new(SigHandler::Handler(restore_and_die), SaFlags::SA_RESETHAND, SigSet::empty());
        let mut raw = Raw { previous: Vec::new() };
        for signal in [Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTERM] {
            // SAFETY: the handler makes only async-signal-safe calls.
            raw.previous.push((signal, unsafe { sigaction(signal, &action) }?));
        }
        ENTERED.store(true, Ordering::SeqCst);
        enable_raw_mode()?;
        io::stdout().write_all(ENTER)?;
        io::stdout().flush()?;
        Ok(raw)
    }
}

impl Drop for Raw {
    fn drop(&mut self) {
        let _ = disable_raw_mode();
        restore();
        for (signal, action) in &self.previous {
            // SAFETY: this puts back the action that was there before.
            let _ = unsafe { sigaction(*signal, action) };
        }
    }
}

fn restore() {
    if let (true, Some(modes)) = (ENTERED.swap(false, Ordering::SeqCst), ORIGINAL.get()) {
        // SAFETY: both pointers are to statics. These calls take no lock, so a signal handler may make them.
        unsafe {
            libc::write(libc::STDOUT_FILENO, LEAVE.as_ptr().cast(), LEAVE.len());
            libc::tcsetattr(libc::STDIN_FILENO, libc::TCSANOW, modes);
        }
    }
}

extern "C" fn restore_and_die(signal: c_int) {
    restore();
    // SAFETY: raise is async-signal-safe. SA_RESETHAND has put the default action back.
    unsafe { libc::raise(signal) };
}
