//! The few things that need a signal handler of our own.

use std::ffi::{c_int, c_void};
use std::io;
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Duration;

use nix::libc;
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, raise, sigaction, signal};
use once_cell::sync::OnceCell;

const PASSED_ON: [Signal; 6] =
    [Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTERM, Signal::SIGUSR1, Signal::SIGUSR2];

static CHILD: AtomicI32 = AtomicI32::new(0);
/// A file's path, ending in NUL, and what to write to it.
static TIMEOUT_NOTE: OnceCell<(Vec<u8>, String)> = OnceCell::new();

/// Ends this process with code 0 after less than a second, whatever it is blocked on.
pub fn exit_quietly_after(limit: Duration) {
    extern "C" fn leave(_: c_int) {
        // SAFETY: these calls are async-signal-safe, and the path ends in NUL.
        unsafe {
            if let Some((path, text)) = TIMEOUT_NOTE.get() {
                let file =
                    libc::open(path.as_ptr().cast(), libc::O_WRONLY | libc::O_CREAT | libc::O_TRUNC, 0o600);
                libc::write(file, text.as_ptr().cast(), text.len());
            }
            libc::_exit(0)
        }
    }
    let span = |duration: Duration| libc::timeval { tv_sec: 0, tv_usec: duration.subsec_micros() as _ };
    let timer = libc::itimerval { it_interval: span(Duration::ZERO), it_value: span(limit) };
    // SAFETY: see the handler. `timer` outlives the call.
    unsafe {
        let _ = signal(Signal::SIGALRM, SigHandler::Handler(leave));
        libc::setitimer(libc::ITIMER_REAL, &timer, std::ptr::null_mut());
    }
}

/// Has [`exit_quietly_after`] write `text` to a file first.
pub fn note_on_timeout(path: &std::path::Path, text: String) {
    let _ = TIMEOUT_NOTE.set(([path.as_os_str().as_encoded_bytes(), b"\0"].concat(), text));
}

/// From now on, the signals that would end this process go to the child instead. `None` drops them.
pub fn pass_on_to(child: Option<u32>) -> io::Result<()> {
    extern "C" fn pass_on(number: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
        let child = CHILD.load(Ordering::SeqCst);
        // SAFETY: the kernel passes a valid `info`, and these calls are async-signal-safe.
        unsafe {
            // Only Linux names no sender for a key. Elsewhere, having the terminal is the best sign of one.
            let may_be_key = if cfg!(all(target_os = "linux", not(feature = "portable"))) {
                (*info).si_pid() == 0
            } else {
                (0..3).any(|descriptor| libc::tcgetpgrp(descriptor) == libc::getpgrp())
            };
            // The terminal sends Ctrl-C to the child as well, and twice can mean something else to it.
            let is_from_keyboard = matches!(number, libc::SIGINT | libc::SIGQUIT) && may_be_key;
            if child > 0 && !is_from_keyboard {
                libc::kill(child, number);
            }
        }
    }
    CHILD.store(child.unwrap_or(0) as i32, Ordering::SeqCst);
    let handler = SigAction::new(SigHandler::SigAction(pass_on), SaFlags::SA_RESTART, SigSet::empty());
    for passed_on in PASSED_ON {
        // SAFETY: see the handler.
        unsafe { sigaction(passed_on, &handler) }?;
    }
    Ok(())
}

/// Ends this process by that signal. It returns if the signal is not a fatal one.
pub fn die_of(number: i32) {
    if let Ok(fatal) = Signal::try_from(number) {
        // SAFETY: the default action is no handler of ours.
        let _ = unsafe { signal(fatal, SigHandler::SigDfl) };
        let _ = raise(fatal);
    }
}

/// Whether this process was started with the signal ignored, as `nohup` does with SIGHUP.
pub fn is_ignored(signal: Signal) -> bool {
    let mut action = std::mem::MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: with no new action, this only fills in `action`, for which zeroes are valid too.
    unsafe {
        libc::sigaction(signal as c_int, std::ptr::null(), action.as_mut_ptr());
        action.assume_init().sa_sigaction == libc::SIG_IGN
    }
}

/// Has the command's process sent SIGTERM when the thread that starts it dies. Only Linux can do that.
pub fn end_with_parent(command: &mut std::process::Command) -> &mut std::process::Command {
    #[cfg(target_os = "linux")]
    // SAFETY: prctl is async-signal-safe.
    unsafe {
        use std::os::unix::process::CommandExt;
        command.pre_exec(|| Ok(nix::sys::prctl::set_pdeathsig(Signal::SIGTERM)?));
    }
    command
}
