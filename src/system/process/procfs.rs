//! Processes, as Linux's /proc tells of them. sysinfo would raise the limit on open files for all that we start.

use std::fs;
use std::os::unix::fs::FileTypeExt;
use std::path::PathBuf;

use once_cell::sync::Lazy;

use super::info::{Birth, Process, ProcessInfo};
use crate::system::clock::clock;
use crate::system::files::read_small_file;

const MILLIS_A_TICK: u64 = 10;

static BOOT: Lazy<u32> = Lazy::new(|| {
    let id = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    u32::from_str_radix(id.get(..8).unwrap_or_default(), 16).unwrap_or(0)
});

pub fn info(pid: u32) -> Option<ProcessInfo> {
    let stat = read_small_file(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let (name, fields) = stat.split_once('(')?.1.rsplit_once(") ")?;
    let fields: Vec<&str> = fields.splitn(21, ' ').collect();
    let state = *fields.first()?;
    if matches!(state, "Z" | "X") {
        return None;
    }
    let ticks: u64 = fields.get(19)?.parse().ok()?;
    let started = (clock().booted + ticks * MILLIS_A_TICK) / 1000;
    Some(ProcessInfo {
        process: Process { pid, started, birth: Some(Birth { boot: *BOOT, ticks }) },
        name: name.into(),
        parent: fields.get(1)?.parse().ok(),
        is_suspended: state == "T",
    })
}

/// The variables that a process was started with, each as `NAME=value`.
pub fn environment(pid: u32) -> Vec<String> {
    words(pid, "environ")
}

/// A process's command line, with the program first.
pub fn arguments(pid: u32) -> Vec<String> {
    words(pid, "cmdline")
}

pub fn working_directory(pid: u32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/cwd")).ok()
}

/// The pseudo-terminal that is its standard input.
pub fn terminal(pid: u32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/fd/0")).ok().filter(|path| path.starts_with("/dev/pts"))
}

/// The devices that it prints to, as paths that can be opened from here even if a sandbox hides their own.
pub fn output_devices(pid: u32) -> Vec<PathBuf> {
    let paths = [1, 2].map(|descriptor| PathBuf::from(format!("/proc/{pid}/fd/{descriptor}")));
    paths.into_iter().filter(|path| path.metadata().is_ok_and(|it| it.file_type().is_char_device())).collect()
}

/// The process group that has its terminal.
pub fn foreground_group(pid: u32) -> Option<u32> {
    let stat = read_small_file(format!("/proc/{pid}/stat")).ok()?;
    String::from_utf8_lossy(&stat).rsplit_once(") ")?.1.split(' ').nth(5)?.parse().ok()
}

/// The ids of all the processes that can be seen from here.
pub fn all_pids() -> Vec<u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

/// Each process, with its parent.
pub fn parents() -> Vec<(u32, u32)> {
    all_pids().into_iter().filter_map(|child| Some((child, info(child)?.parent?))).collect()
}

/// Process ids mean the same only to processes for which this is the same. A sandbox can have its own.
pub fn pid_namespace() -> u64 {
    let link = fs::read_link("/proc/self/ns/pid").unwrap_or_default();
    link.to_string_lossy().trim_matches(|character: char| !character.is_ascii_digit()).parse().unwrap_or(0)
}

fn words(pid: u32, file: &str) -> Vec<String> {
    let bytes = read_small_file(format!("/proc/{pid}/{file}")).unwrap_or_default();
    String::from_utf8_lossy(&bytes).split_terminator('\0').map(String::from).collect()
}
