//! Processes, where there is no /proc. Each function has its description in `procfs.rs`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::info::{Process, ProcessInfo};

pub fn info(pid: u32) -> Option<ProcessInfo> {
    #[cfg(target_os = "macos")]
    if let Ok(found) = super::darwin::info(pid) {
        return found;
    }
    read(pid, ProcessRefreshKind::nothing(), |found| ProcessInfo {
        process: Process { pid, started: found.start_time(), birth: None },
        name: found.name().to_string_lossy().into(),
        parent: found.parent().map(Pid::as_u32).or_else(|| ask_parent(pid)).filter(|parent| *parent != pid),
        is_suspended: found.status() == ProcessStatus::Stop,
    })
}

pub fn environment(pid: u32) -> Vec<String> {
    let wanted = ProcessRefreshKind::nothing().with_environ(UpdateKind::Always);
    read(pid, wanted, |found| words(found.environ())).unwrap_or_default()
}

pub fn arguments(pid: u32) -> Vec<String> {
    let wanted = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
    read(pid, wanted, |found| words(found.cmd())).unwrap_or_default()
}

pub fn working_directory(pid: u32) -> Option<PathBuf> {
    let wanted = ProcessRefreshKind::nothing().with_cwd(UpdateKind::Always);
    read(pid, wanted, |found| found.cwd().map(PathBuf::from))?
}

pub fn terminal(_pid: u32) -> Option<PathBuf> {
    None
}

pub fn output_devices(pid: u32) -> Vec<PathBuf> {
    ask_ps(pid, "tty=").map(|name| Path::new("/dev").join(name)).into_iter().collect()
}

pub fn foreground_group(pid: u32) -> Option<u32> {
    ask_ps(pid, "tpgid=")?.parse().ok()
}

pub fn all_pids() -> Vec<u32> {
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::All, false, ProcessRefreshKind::nothing());
    system.processes().keys().map(|pid| pid.as_u32()).collect()
}

pub fn parents() -> Vec<(u32, u32)> {
    let output = Command::new("/bin/ps").args(["-A", "-o", "pid=", "-o", "ppid="]).output();
    let table = output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    let pair = |line: &str| {
        let (child, parent) = line.trim().split_once(' ')?;
        Some((child.parse().ok()?, parent.trim().parse().ok()?))
    };
    table.lines().filter_map(pair).filter(|(child, parent)| child != parent).collect()
}

pub fn pid_namespace() -> u64 {
    0
}

fn read<T>(pid: u32, wanted: ProcessRefreshKind, take: impl FnOnce(&sysinfo::Process) -> T) -> Option<T> {
    let mut system = System::new();
    let pid = Pid::from_u32(pid);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
    system.process(pid).filter(|found| found.status() != ProcessStatus::Zombie).map(take)
}

/// On macOS sysinfo gives no parent for another user's process, such as `sudo`.
fn ask_parent(pid: u32) -> Option<u32> {
    if pid == 1 || !cfg!(target_os = "macos") {
        return None;
    }
    ask_ps(pid, "ppid=")?.parse().ok()
}

/// For what sysinfo does not tell.
fn ask_ps(pid: u32, column: &str) -> Option<String> {
    let output = Command::new("/bin/ps").args(["-o", column, "-p", &pid.to_string()]).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn words(words: &[OsString]) -> Vec<String> {
    words.iter().map(|word| word.to_string_lossy().into()).collect()
}
