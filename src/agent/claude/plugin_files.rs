//! The files of our two plugins, which the binary carries and writes to the data folder.
//!
//! In the repository, every hook runs a shell script that looks for the binary and is silent if there is none. A
//! shell doubles the cost of a hook, so `setup` puts a copy of the binary into the plugin, and has the hooks run that.
//! The copy cannot go missing while the plugin is there. It acts only while the installed binary is still the file
//! that it was copied from, and otherwise hands over to the script.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use anyhow::{Context, Result};

use crate::system::programs::STATUS_VARIABLE;
use crate::system::{replace_file, xdg_dir};

/// The first argument that hooks give the copy. The second is the [`fingerprint`] of its original.
pub const COPY_COMMAND: &str = "plugin-hook";
const SCRIPT: &str = "plugin/hook.sh";
const COPY: &str = "plugin/claude-status";
const SKILLS_FOLDER: &str = "plugin/sessions";

macro_rules! embed {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../../../", $path)))),*] };
}

// In both lists the manifests come last, so that they never name a file that is not there yet.
const HOOK_FILES: &[(&str, &str)] = embed![
    "plugin/hook.sh",
    "plugin/hooks-interrupt.json",
    "hooks.json",
    ".claude-plugin/plugin.json",
    ".claude-plugin/marketplace.json",
];
const SKILL_FILES: &[(&str, &str)] = embed![
    "plugin/sessions/skills/delegate/SKILL.md",
    "plugin/sessions/skills/panes/SKILL.md",
    "plugin/sessions/.claude-plugin/plugin.json",
];

/// The folder that holds all that we install.
pub fn data_dir() -> PathBuf {
    xdg_dir("XDG_DATA_HOME", ".local/share")
}

/// The marketplace, which is also the plugin with the hooks.
pub fn folder() -> PathBuf {
    data_dir().join("marketplace")
}

/// The programs that the hooks of a running session may run.
pub fn hook_programs() -> [PathBuf; 2] {
    [SCRIPT, COPY].map(|name| folder().join(name))
}

/// Writes the plugin with the hooks and returns its folder. They run a copy of `binary`, or the script if it is `None`.
pub fn write_hooks(binary: Option<&Path>) -> Result<PathBuf> {
    if let Some(binary) = binary.filter(|binary| !is_copied(binary)) {
        let bytes = fs::read(binary).with_context(|| format!("cannot read {}", binary.display()))?;
        write(COPY, &bytes, 0o755)?;
    }
    write_outdated(HOOK_FILES, binary)?;
    Ok(folder())
}

/// Writes the plugin with the skills and returns its folder.
pub fn write_skills() -> Result<PathBuf> {
    write_outdated(SKILL_FILES, None)?;
    Ok(folder().join(SKILLS_FOLDER))
}

/// Whether both plugins are as [`write_hooks`] and [`write_skills`] would write them.
pub fn are_current(binary: &Path) -> bool {
    is_copied(binary) && outdated(SKILL_FILES, None).is_empty()
}

/// Whether no file that a hook needs is missing, whichever version wrote them.
pub fn are_present() -> bool {
    let needs_copy = fs::read_to_string(folder().join("hooks.json")).is_ok_and(|hooks| hooks.contains(COPY));
    HOOK_FILES.iter().all(|(name, _)| folder().join(name).is_file())
        && (!needs_copy || folder().join(COPY).is_file())
}

/// For the copy, given its command line. Returns `Ok` if the copy is to handle the hook itself. Otherwise the script
/// replaces this process, or the error says why it could not.
pub fn hand_over_if_outdated(arguments: &[OsString]) -> io::Result<()> {
    // The first two places in which the script looks.
    let named = env::var_os(STATUS_VARIABLE).and_then(|path| fingerprint(path.as_ref()));
    let installed = named.or_else(|| fingerprint(&data_dir().join("claude-status")));
    match (arguments, installed) {
        ([_, _, original], Some(installed)) if *original == *installed => Ok(()),
        _ => Err(Command::new(Path::new(&arguments[0]).with_file_name("hook.sh")).exec()),
    }
}

/// Tells a program from the one that replaces it, without reading either.
fn fingerprint(program: &Path) -> Option<String> {
    let file = program.metadata().ok()?;
    Some(format!("{}-{}.{}", file.len(), file.mtime(), file.mtime_nsec()))
}

fn is_copied(binary: &Path) -> bool {
    let size = |path: &Path| path.metadata().ok().map(|file| file.len());
    size(&folder().join(COPY)) == size(binary) && outdated(HOOK_FILES, Some(binary)).is_empty()
}

fn outdated(files: &[(&'static str, &str)], binary: Option<&Path>) -> Vec<(&'static str, String)> {
    let run_script = format!(r#"{SCRIPT}", "args": []"#);
    let run_instead = match binary.and_then(fingerprint) {
        Some(original) => format!(r#"{COPY}", "args": ["{COPY_COMMAND}", "{original}"]"#),
        None => run_script.clone(),
    };
    let wanted = files.iter().map(|&(name, text)| (name, text.replace(&run_script, &run_instead)));
    wanted
        .filter(|(name, text)| !fs::read(folder().join(name)).is_ok_and(|found| found == text.as_bytes()))
        .collect()
}

fn write_outdated(files: &[(&'static str, &str)], binary: Option<&Path>) -> Result<()> {
    for (name, text) in outdated(files, binary) {
        write(name, text.as_bytes(), if name == SCRIPT { 0o755 } else { 0o644 })?;
    }
    Ok(())
}

/// Running sessions and other writers never see half a file.
fn write(name: &str, bytes: &[u8], mode: u32) -> Result<()> {
    let path = folder().join(name);
    replace_file(&path, bytes, Permissions::from_mode(mode))
        .with_context(|| format!("cannot write {}", path.display()))
}
