//! Whether the loop has been asked to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use nix::sys::signal::Signal;
use once_cell::sync::Lazy;
use signal_hook::flag;

use crate::system::signals::is_ignored;

/// How often a wait looks whether the loop has been cancelled.
pub const POLL_INTERVAL: Duration = Duration::from_millis(100);

static IS_CANCELLED: Lazy<Arc<AtomicBool>> = Lazy::new(Arc::default);

/// From now on Ctrl-C, `ralph cancel` and a closed terminal only set a flag.
pub fn listen() -> Result<()> {
    flag::register(Signal::SIGINT as i32, IS_CANCELLED.clone())?;
    flag::register(Signal::SIGTERM as i32, IS_CANCELLED.clone())?;
    // Under `nohup` the loop is meant to outlive its terminal.
    if !is_ignored(Signal::SIGHUP) {
        flag::register(Signal::SIGHUP as i32, IS_CANCELLED.clone())?;
    }
    Ok(())
}

pub fn cancel() {
    IS_CANCELLED.store(true, Ordering::SeqCst);
}

pub fn is_cancelled() -> bool {
    IS_CANCELLED.load(Ordering::SeqCst)
}

pub fn sleep_unless_cancelled(pause: Duration) {
    let start = Instant::now();
    while !is_cancelled() && start.elapsed() < pause {
        sleep(POLL_INTERVAL);
    }
}
