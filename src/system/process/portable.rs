//! Processes, where there is no /proc. Each function has its description in `procfs.rs`.

use std::ffi::OsString;
use std::path::PathBuf;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::info::{Process, ProcessInfo};

pub fn info(pid: u32) -> Option<ProcessInfo> {
    read(pid, ProcessRefreshKind::nothing(), |found| ProcessInfo {
        process: Process { pid, started: found.start_time(), birth: None },
        name: found.name().to_string_lossy().into(),
        parent: found.parent().map(Pid::as_u32).filter(|parent| *parent != pid),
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

pub fn all_pids() -> Vec<u32> {
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::All, false, ProcessRefreshKind::nothing());
    system.processes().keys().map(|pid| pid.as_u32()).collect()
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

fn words(words: &[OsString]) -> Vec<String> {
    words.iter().map(|word| word.to_string_lossy().into()).collect()
}
