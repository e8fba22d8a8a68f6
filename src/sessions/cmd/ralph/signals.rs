//! Being asked to stop.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use nix::libc::c_int;
use nix::sys::signal::{SigHandler, Signal, signal};

/// How often a wait looks whether it should go on.
pub const TICK: Duration = Duration::from_millis(100);

static IS_CANCELLED: AtomicBool = AtomicBool::new(false);

/// From now on Ctrl-C, `ralph cancel` and a closed terminal only set a flag.
pub fn listen() -> Result<()> {
    extern "C" fn handle(_: c_int) {
        cancel();
    }
    // SAFETY: the handler only stores to an atomic.
    unsafe {
        signal(Signal::SIGINT, SigHandler::Handler(handle))?;
        signal(Signal::SIGTERM, SigHandler::Handler(handle))?;
        // Under `nohup` it stays ignored.
        if !matches!(signal(Signal::SIGHUP, SigHandler::SigIgn)?, SigHandler::SigIgn) {
            signal(Signal::SIGHUP, SigHandler::Handler(handle))?;
        }
    }
    Ok(())
}

pub fn cancel() {
    IS_CANCELLED.store(true, Ordering::SeqCst);
}

pub fn is_cancelled() -> bool {
    IS_CANCELLED.load(Ordering::SeqCst)
}

/// Sleeps, and says whether the loop was cancelled before the time was up.
pub fn is_cancelled_within(pause: Duration) -> bool {
    let start = Instant::now();
    while !is_cancelled() && start.elapsed() < pause {
        sleep(TICK);
    }
    is_cancelled()
}
