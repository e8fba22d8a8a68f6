//! The limit on open files, which is as low as 256 on macOS.

use nix::sys::resource::{Resource, getrlimit, setrlimit};

/// macOS refuses a higher one, whatever its hard limit says.
const HIGHEST: u64 = 10_240;

/// For a process that holds a few descriptors for each of hundreds of sessions.
pub fn raise_open_file_limit() {
    if let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE) {
        let _ = setrlimit(Resource::RLIMIT_NOFILE, soft.max(hard.min(HIGHEST)), hard);
    }
}
