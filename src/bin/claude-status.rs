// Rust's own start-up reads /proc and sets up a signal stack, which would be a tenth of a hook's whole time.
#![no_main]

use std::ffi::{CStr, OsStr, OsString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;

use nix::sys::signal::{SigHandler, Signal, signal};

#[unsafe(no_mangle)]
extern "C" fn main(count: c_int, values: *const *const c_char) -> c_int {
    // SAFETY: ignoring a signal installs no handler, and the C runtime passes `count` C strings.
    let arguments: Vec<OsString> = unsafe {
        let _ = signal(Signal::SIGPIPE, SigHandler::SigIgn);
        let values = std::slice::from_raw_parts(values, count as usize);
        values.iter().map(|&value| OsStr::from_bytes(CStr::from_ptr(value).to_bytes()).into()).collect()
    };
    claude_status::exit::code("claude-status", claude_status::status::run(arguments)).into()
}
