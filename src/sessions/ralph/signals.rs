//! Being asked to stop, and asking others.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use nix::libc::c_int;
use nix::sys::signal::{SigHandler, Signal, kill, signal};
use nix::unistd::Pid;

use crate::system::process::Process;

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

/// False if the time ran out first.
pub fn wait_until(longest: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() >= longest {
            return false;
        }
        sleep(TICK);
    }
    true
}

/// Asks the process to end, waits, and kills it if it has not. A later process with its id is safe.
pub fn end(process: Process, grace: Duration) {
    let send = |signal| process.is_alive() && kill(Pid::from_raw(process.pid as i32), signal).is_ok();
    // It may be suspended.
    if send(Signal::SIGTERM) && send(Signal::SIGCONT) && !wait_until(grace, || !process.is_alive()) {
        send(Signal::SIGKILL);
    }
}
