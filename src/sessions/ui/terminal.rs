//! Raw mode and the alternate screen, undone however the process ends.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{panic, thread};

use anyhow::Result;
use once_cell::sync::OnceCell;
use ratatui::crossterm::terminal::{disable_raw_mode, enable_raw_mode};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// The alternate screen and bracketed paste.
const ENTER: &[u8] = b"\x1b[?1049h\x1b[2J\x1b[?2004h";
const LEAVE: &[u8] = b"\x1b[?2004l\x1b[0m\x1b[?1049l\x1b[?25h";

static IS_ENTERED: AtomicBool = AtomicBool::new(false);
static HANDLERS: OnceCell<()> = OnceCell::new();

/// The terminal is in raw mode, on its alternate screen, until this is dropped.
pub struct RawMode(());

impl RawMode {
    pub fn enter() -> Result<RawMode> {
        HANDLERS.get_or_try_init(restore_before_dying)?;
        let raw_mode = RawMode(());
        IS_ENTERED.store(true, Ordering::SeqCst);
        enable_raw_mode()?;
        io::stdout().write_all(ENTER)?;
        io::stdout().flush()?;
        Ok(raw_mode)
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        restore();
    }
}

fn restore_before_dying() -> io::Result<()> {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        restore();
        report(panic);
    }));
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    thread::spawn(move || {
        for signal in &mut signals {
            // With this held, no frame can be drawn over the restored screen.
            let _stdout = io::stdout().lock();
            restore();
            let _ = emulate_default_handler(signal);
        }
    });
    Ok(())
}

fn restore() {
    if IS_ENTERED.swap(false, Ordering::SeqCst) {
        let _ = io::stdout().write_all(LEAVE).and_then(|()| io::stdout().flush());
        let _ = disable_raw_mode();
    }
}
