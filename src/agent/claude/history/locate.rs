//! Where transcripts are: `projects/<name>/<session id>.jsonl`.

use std::fs;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// Claude Code cuts a longer folder name at this length, and adds a hash.
const MAX_NAME_LENGTH: usize = 200;

/// The folder that holds the transcripts of the account in use.
pub fn projects_dir() -> PathBuf {
    projects_dir_in(&crate::agent::claude::config_dir())
}

pub fn projects_dir_in(config_dir: &Path) -> PathBuf {
    config_dir.join("projects")
}

/// The folder for conversations started in `cwd`. Projects can share one: `a-b` and `a/b` do.
pub fn project_dir(cwd: &Path) -> PathBuf {
    project_dir_in(&projects_dir(), cwd)
}

pub fn project_dir_in(projects_dir: &Path, cwd: &Path) -> PathBuf {
    let resolved = cwd.canonicalize().or_else(|_| std::path::absolute(cwd));
    let mut folders = project_names(resolved.as_deref().unwrap_or(cwd)).map(|name| projects_dir.join(name));
    if folders[0] != folders[1] && !folders[0].exists() && folders[1].exists() {
        folders.reverse();
    }
    let [likelier, _] = folders;
    likelier
}

/// Whether the transcript lies in the folder for conversations started in `cwd`, whose links are resolved.
pub fn is_filed_under(transcript: &Path, cwd: &Path) -> bool {
    let folder = transcript.parent().and_then(Path::file_name).unwrap_or_default();
    project_names(cwd).iter().any(|name| folder == name.as_str())
}

/// The two names that a path with accents can be filed under, this system's first. Claude Code for macOS composes
/// `e` and a combining accent into `é` before it makes the name, and Claude Code for Linux does not.
fn project_names(cwd: &Path) -> [String; 2] {
    let as_written = project_name(cwd);
    let composed = project_name(cwd.to_string_lossy().nfc().collect::<String>().as_ref());
    if cfg!(target_os = "macos") { [composed, as_written] } else { [as_written, composed] }
}

/// Claude Code's folder name for an absolute path whose links are already resolved.
pub fn project_name(cwd: &Path) -> String {
    let units: Vec<u16> = cwd.to_string_lossy().encode_utf16().collect();
    let letter =
        |unit: &u16| u8::try_from(*unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let name: String = units.iter().take(MAX_NAME_LENGTH).map(letter).collect();
    if units.len() <= MAX_NAME_LENGTH {
        return name;
    }
    let hash = units.iter().fold(0i32, |hash, &unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    format!("{name}-{}", base36(hash.unsigned_abs()))
}

fn base36(number: u32) -> String {
    let mut digits = if number < 36 { String::new() } else { base36(number / 36) };
    digits.extend(char::from_digit(number % 36, 36));
    digits
}

/// The folder in which a conversation was started. A line's `cwd` follows Claude's `cd`, so this is the ancestor
/// of `cwd` that the transcript's folder is named after.
pub fn starting_folder(cwd: &Path, project_dir: &Path) -> Option<PathBuf> {
    let folder = project_dir.file_name()?;
    cwd.ancestors()
        .find(|dir| project_names(dir).iter().any(|name| folder == name.as_str()))
        .map(Path::to_owned)
}

pub fn project_dirs() -> Vec<PathBuf> {
    project_dirs_in(&projects_dir())
}

pub fn project_dirs_in(projects_dir: &Path) -> Vec<PathBuf> {
    // The listing tells most folders with no further system call.
    let is_dir =
        |entry: &fs::DirEntry| entry.file_type().is_ok_and(|kind| kind.is_dir()) || entry.path().is_dir();
    fs::read_dir(projects_dir)
        .into_iter()
        .flatten()
        .flatten()
        .filter(is_dir)
        .map(|entry| entry.path())
        .collect()
}

/// The conversations in one project folder, in no particular order.
pub fn transcripts_in(project_dir: &Path) -> Vec<PathBuf> {
    entries(project_dir).filter(|path| is_conversation(path)).collect()
}

pub fn session_id(transcript: &Path) -> String {
    transcript.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub(super) fn subagent_dir(transcript: &Path) -> PathBuf {
    transcript.with_extension("").join("subagents")
}

pub fn subagent_transcripts(transcript: &Path) -> Vec<PathBuf> {
    subagents_under(&subagent_dir(transcript))
}

/// Every file of a project folder that can hold usage: conversations, and subagents wherever they are.
pub fn transcripts_and_subagents_in(project_dir: &Path) -> Vec<PathBuf> {
    let within =
        |path: PathBuf| if is_jsonl(&path) { vec![path] } else { subagents_under(&path.join("subagents")) };
    entries(project_dir).flat_map(within).collect()
}

fn subagents_under(dir: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        let path = entry.path();
        if is_jsonl(&path) && is_subagent(&path) {
            found.push(path);
        } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) && entry.file_name() != "model-calls" {
            found.extend(subagents_under(&path));
        }
    }
    found
}

/// Where a transcript is now, if it is no longer at this path. `/cd` and `EnterWorktree` move it to another project.
pub fn moved_to(transcript: &Path) -> Option<PathBuf> {
    if transcript.exists() {
        return None;
    }
    let name = transcript.file_name()?;
    entries(transcript.parent()?.parent()?).map(|dir| dir.join(name)).find(|path| path.is_file())
}

/// The config folder of the account that a transcript belongs to.
pub fn config_dir_of(transcript: &Path) -> PathBuf {
    transcript.ancestors().nth(3).map_or_else(crate::agent::claude::config_dir, Path::to_owned)
}

/// The transcript of a session, in whichever project it is.
pub fn locate(session_id: &str) -> Option<PathBuf> {
    entries(&projects_dir()).map(|dir| dir.join(format!("{session_id}.jsonl"))).find(|path| path.is_file())
}

pub(super) fn entries(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn is_jsonl(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl")
}

pub fn is_conversation(path: &Path) -> bool {
    is_jsonl(path) && !is_subagent(path)
}

pub fn is_subagent(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"agent-"))
}
