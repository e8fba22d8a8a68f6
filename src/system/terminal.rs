//! Opening a terminal to write to, without making it our own.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use nix::libc::{O_NOCTTY, O_NONBLOCK};

use super::process;

/// Writes to it never block.
pub fn open(path: &Path) -> io::Result<File> {
    File::options().write(true).custom_flags(O_NOCTTY | O_NONBLOCK).open(path)
}

/// The terminal that a process prints to. Its hooks may have been started without one.
pub fn of_process(pid: u32) -> Option<File> {
    let mut denied = false;
    for path in process::output_devices(pid) {
        match open(&path) {
            Ok(file) if file.is_terminal() => return Some(file),
            Ok(_) => {}
            Err(error) => denied |= error.kind() == io::ErrorKind::PermissionDenied,
        }
    }
    // After `su` the device still belongs to the first user.
    if !denied {
        return None;
    }
    open(Path::new("/dev/tty")).ok().or_else(|| copy_of_output(pid)).filter(File::is_terminal)
}

/// The kernel allows this wherever it would allow a debugger.
#[cfg(target_os = "linux")]
fn copy_of_output(pid: u32) -> Option<File> {
    use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};

    use nix::libc::{STDOUT_FILENO, SYS_pidfd_getfd, SYS_pidfd_open, syscall};

    // SAFETY: neither call takes a pointer, and each returns a descriptor that nobody else owns.
    unsafe {
        let owned = |fd| (fd >= 0).then(|| OwnedFd::from_raw_fd(fd as RawFd));
        let process = owned(syscall(SYS_pidfd_open, pid, 0))?;
        owned(syscall(SYS_pidfd_getfd, process.as_raw_fd(), STDOUT_FILENO, 0)).map(File::from)
    }
}

#[cfg(not(target_os = "linux"))]
fn copy_of_output(_pid: u32) -> Option<File> {
    None
}
