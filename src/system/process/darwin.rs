//! The look-up of one process on macOS. sysinfo lists every process for it, which is too slow for a hook.

use std::io;
use std::mem::MaybeUninit;

use nix::libc::{PROC_PIDTBSDINFO, SSTOP, SZOMB, proc_bsdinfo, proc_pidinfo};

use super::info::{Process, ProcessInfo};

/// It is refused for another user's process.
pub fn info(pid: u32) -> io::Result<Option<ProcessInfo>> {
    let mut found = MaybeUninit::<proc_bsdinfo>::zeroed();
    let size = size_of::<proc_bsdinfo>() as i32;
    // SAFETY: the kernel writes at most `size` bytes, and zeroes are a valid `proc_bsdinfo`.
    let (written, found) = unsafe {
        (proc_pidinfo(pid as i32, PROC_PIDTBSDINFO, 0, found.as_mut_ptr().cast(), size), found.assume_init())
    };
    if written != size {
        let error = io::Error::last_os_error();
        return if error.raw_os_error() == Some(nix::libc::ESRCH) { Ok(None) } else { Err(error) };
    }
    let name: Vec<u8> = found.pbi_comm.iter().map(|&byte| byte as u8).take_while(|&byte| byte != 0).collect();
    Ok((found.pbi_status != SZOMB).then(|| ProcessInfo {
        process: Process { pid, started: found.pbi_start_tvsec, birth: None },
        name: String::from_utf8_lossy(&name).into(),
        parent: Some(found.pbi_ppid).filter(|parent| *parent != pid),
        is_suspended: found.pbi_status == SSTOP,
    }))
}
