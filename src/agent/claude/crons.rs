//! Claude Code's crons, which include the wake-ups of `/loop`.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::state::{Clock, Millis, Wakeup, WakeupKind};
use crate::system::process::Process;

/// A cron as a hook, a tool's result, the transcript or the project's file gives it. Each spells it a little otherwise.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Cron {
    pub id: Option<String>,
    #[serde(alias = "next_fire_at")]
    next_fire_at: Option<f64>,
    recurring: Option<bool>,
    durable: Option<bool>,
    #[serde(rename = "loop")]
    is_loop: Option<bool>,
    kind: Option<String>,
    pub max_age_ms: Option<Millis>,
    created_by_pid: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct DurableCrons {
    tasks: Vec<Cron>,
}

#[derive(Deserialize)]
struct SchedulerLock {
    pid: u32,
}

impl Cron {
    pub fn wakeup(&self, clock: Clock) -> Wakeup {
        let kind = if self.is_loop == Some(true) || self.kind.as_deref() == Some("loop") {
            WakeupKind::SelfPaced
        } else if self.recurring == Some(true) {
            WakeupKind::Recurring
        } else {
            WakeupKind::Once
        };
        Wakeup {
            id: self.id.clone().unwrap_or_default(),
            kind,
            at: self.next_fire_at.map(|at| clock.moment(at as Millis)),
            is_durable: self.durable == Some(true),
        }
    }
}

/// The file of a project's durable crons, and the one that names the process which runs those that have no owner.
pub fn durable_files(project: &Path) -> [PathBuf; 2] {
    ["json", "lock"].map(|extension| project.join(".claude/scheduled_tasks").with_extension(extension))
}

/// The project's durable crons that will fire in this process. `None` while the file is being written.
pub fn durable_wakeups(project: &Path, pid: u32) -> Option<Vec<Wakeup>> {
    let [crons, lock] = durable_files(project);
    let Ok(json) = fs::read(crons) else { return Some(Vec::new()) };
    let crons: DurableCrons = serde_json::from_slice(&json).ok()?;
    let scheduler = fs::read(lock).ok().and_then(|json| serde_json::from_slice::<SchedulerLock>(&json).ok());
    let is_scheduler = scheduler.is_some_and(|scheduler| scheduler.pid == pid);
    let fires_here = |cron: &&Cron| match cron.created_by_pid.and_then(Process::find) {
        Some(creator) => creator.pid == pid,
        None => is_scheduler,
    };
    let durable = |cron: &Cron| Wakeup { is_durable: true, at: None, ..cron.wakeup(Clock::default()) };
    Some(crons.tasks.iter().filter(fires_here).map(durable).collect())
}
