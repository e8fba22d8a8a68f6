//! Finding Claude Code's processes by the files that they keep, with no help from a hook.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::status_file::{self, StatusFile};
use crate::agent::sighting::{Mode, Sighting, Viewer};
use crate::state::Millis;
use crate::system::process::{self, Process};

/// Claude Code keeps one of these for as long as a process shows a background session.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attachment {
    pid: u32,
    started_at_epoch_ms: Millis,
    /// `bg_cli` for `claude attach`, and `fleet` for a choice in the list of sessions.
    surface: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct KeyFile {
    proc_start: Option<String>,
}

/// The config folder of a Claude Code that has these variables.
pub fn config_dir_of(environment: &[String]) -> Option<PathBuf> {
    let named = process::variable(environment, "CLAUDE_CONFIG_DIR").filter(|folder| !folder.is_empty());
    named
        .map(PathBuf::from)
        .or_else(|| Some(Path::new(process::variable(environment, "HOME")?).join(".claude")))
}

/// The live processes of this config folder, less those that `is_known`.
pub fn sightings(config_dir: &Path, is_known: impl Fn(u32) -> bool) -> Vec<Sighting> {
    let mut sightings: Vec<Sighting> = Vec::new();
    for path in files_in(&status_file::folder_in(config_dir)) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let Some(pid) = name.split('.').next().and_then(|pid| pid.parse().ok()) else { continue };
        if is_known(pid) || sightings.iter().any(|sighting| sighting.process.pid == pid) {
            continue;
        }
        let Some(process) = Process::find(pid) else { continue };
        // Asked first, or the file could be finished between the two readings and pass for another process's.
        let status_path = status_file::path_in(config_dir, pid);
        let was_being_written = is_being_written(&status_path, process);
        let file = StatusFile::read(&status_path, process);
        let mode = match &file {
            Some(file) if file.is_background() => Some(Mode::Background),
            Some(file) if file.is_headless() => Some(Mode::Headless),
            Some(file) => file.status().map(|_| Mode::Interactive),
            None if name.ends_with(".key") && is_key_of(&path, process) && !is_teammate(pid) => None,
            None if was_being_written => None,
            None => continue,
        };
        let is_spare = file.is_some_and(|file| file.spare == Some(true));
        sightings.push(Sighting { process, config_dir: config_dir.to_owned(), mode, is_spare });
    }
    sightings
}

/// Whether this is a Claude Code of our own config folder.
pub fn is_claude(process: Process) -> bool {
    StatusFile::read(&status_file::path(process.pid), process).is_some()
}

/// Whether a Claude Code that has no status yet shows one of the dialogs that come first, such as the one for trust.
pub fn shows_first_dialog(screen: &str) -> bool {
    let mut last_lines = screen.lines().rev().filter(|line| !line.trim().is_empty()).take(20);
    last_lines.any(|line| {
        let choice = line.trim_start().strip_prefix("❯ ").unwrap_or_default();
        let is_numbered = choice.split_once(". ").is_some_and(|(number, _)| number.parse::<u8>().is_ok());
        is_numbered
            || ["enter to confirm", "enter to continue"].iter().any(|hint| line.to_lowercase().contains(hint))
    })
}

/// The folder and files of which one changes whenever [`viewers`] would.
pub fn viewer_files(config_dir: &Path) -> Vec<PathBuf> {
    let folder = attachments_folder(config_dir);
    files_in(&folder).chain([folder]).collect()
}

pub fn viewers(config_dir: &Path) -> Vec<Viewer> {
    let viewer = |path: PathBuf| {
        let Attachment { pid, started_at_epoch_ms, surface } =
            serde_json::from_slice(&fs::read(path).ok()?).ok()?;
        // A killed process leaves its file behind.
        let process =
            Process::find(pid).filter(|process| process.started <= started_at_epoch_ms / 1000 + 5)?;
        let mut asked_for = None;
        if surface.as_deref() == Some("bg_cli") {
            let arguments = process::arguments(pid).into_iter().skip_while(|word| word != "attach");
            asked_for = arguments.skip(1).find(|word| !word.starts_with('-'));
        }
        let own = StatusFile::read(&status_file::path_in(config_dir, pid), process);
        Some(Viewer {
            pid,
            since: started_at_epoch_ms,
            asked_for,
            parked_job: own.and_then(|own| own.parked_job_id),
        })
    };
    files_in(&attachments_folder(config_dir)).filter_map(viewer).collect()
}

fn attachments_folder(config_dir: &Path) -> PathBuf {
    config_dir.join("daemon/attach-journal")
}

/// A status file is created first and filled afterwards. Its folder changes only at the first of those steps.
fn is_being_written(path: &Path, process: Process) -> bool {
    path.metadata().is_ok_and(|file| file.len() == 0 && file.mtime() + 1 >= process.started as i64)
}

/// `<pid>.<hash>.key` is there from the very start, before the status file.
fn is_key_of(path: &Path, process: Process) -> bool {
    let key = fs::read(path).ok().and_then(|json| serde_json::from_slice::<KeyFile>(&json).ok());
    let ticks = key.and_then(|key| key.proc_start?.parse::<u64>().ok());
    ticks.zip(process.birth).is_none_or(|(ticks, birth)| ticks == birth.ticks)
}

/// One in a pane of its own never writes a status file, so only its hooks can tell of it.
fn is_teammate(pid: u32) -> bool {
    process::arguments(pid).iter().any(|argument| argument == "--agent-id")
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
