//! Other processes. A hook looks at none on its usual path.

use serde::{Deserialize, Serialize};

/// With its start time, which tells it from a later process with the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    /// Unix seconds.
    pub started: u64,
}

pub struct Ancestor {
    pub process: Process,
    pub is_suspended: bool,
    name: String,
    parent: Option<u32>,
}

impl Process {
    pub fn find(pid: u32) -> Option<Self> {
        look_up(pid).map(|found| found.process)
    }

    pub fn is_alive(self) -> bool {
        // On Linux a start time is counted from the boot time, which drifts when the clock is adjusted.
        Self::find(self.pid).is_some_and(|found| found.started.abs_diff(self.started) <= 1)
    }
}

impl Ancestor {
    pub fn is_shell(&self) -> bool {
        ["sh", "dash", "bash", "zsh", "fish", "ksh"].contains(&self.name.as_str())
    }
}

/// A live process, then its parent, and so on.
pub fn lineage(pid: u32) -> impl Iterator<Item = Ancestor> {
    std::iter::successors(look_up(pid), |child| look_up(child.parent?))
}

/// The variables that a process was started with, each as `NAME=value`.
#[cfg(target_os = "linux")]
pub fn environment(pid: u32) -> Vec<String> {
    let bytes = std::fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
    String::from_utf8_lossy(&bytes).split('\0').map(String::from).collect()
}

/// Not sysinfo, which on Linux raises the limit on open files for all that we start, and would take the static
/// binary over its size limit.
#[cfg(target_os = "linux")]
fn look_up(pid: u32) -> Option<Ancestor> {
    use nix::time::ClockId;
    const TICKS_A_SECOND: u64 = 100;

    let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let (name, fields) = stat.split_once('(')?.1.rsplit_once(") ")?;
    let fields: Vec<&str> = fields.split(' ').collect();
    let (state, parent, ticks) = (*fields.first()?, fields.get(1)?, fields.get(19)?.parse::<u64>().ok()?);
    let booted = ClockId::CLOCK_REALTIME.now().ok()? - ClockId::CLOCK_BOOTTIME.now().ok()?;
    (!matches!(state, "Z" | "X")).then(|| Ancestor {
        process: Process { pid, started: booted.tv_sec() as u64 + ticks / TICKS_A_SECOND },
        is_suspended: state == "T",
        name: name.into(),
        parent: parent.parse().ok(),
    })
}

/// The variables that a process was started with, each as `NAME=value`.
#[cfg(not(target_os = "linux"))]
pub fn environment(pid: u32) -> Vec<String> {
    let wanted = sysinfo::ProcessRefreshKind::nothing().with_environ(sysinfo::UpdateKind::Always);
    let read =
        |found: &sysinfo::Process| found.environ().iter().map(|it| it.to_string_lossy().into()).collect();
    with_sysinfo(pid, wanted, read).unwrap_or_default()
}

#[cfg(not(target_os = "linux"))]
fn look_up(pid: u32) -> Option<Ancestor> {
    with_sysinfo(pid, sysinfo::ProcessRefreshKind::nothing(), |found| Ancestor {
        process: Process { pid, started: found.start_time() },
        is_suspended: found.status() == sysinfo::ProcessStatus::Stop,
        name: found.name().to_string_lossy().into(),
        parent: found.parent().map(sysinfo::Pid::as_u32).filter(|parent| *parent != pid),
    })
}

#[cfg(not(target_os = "linux"))]
fn with_sysinfo<T>(
    pid: u32,
    wanted: sysinfo::ProcessRefreshKind,
    read: impl FnOnce(&sysinfo::Process) -> T,
) -> Option<T> {
    let (mut system, pid) = (sysinfo::System::new(), sysinfo::Pid::from_u32(pid));
    system.refresh_processes_specifics(sysinfo::ProcessesToUpdate::Some(&[pid]), false, wanted);
    system.process(pid).filter(|found| found.status() != sysinfo::ProcessStatus::Zombie).map(read)
}
