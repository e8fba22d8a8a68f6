//! A project is a git repository with all its worktrees. Outside a repository it is a single folder.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use unicode_normalization::UnicodeNormalization;

use super::folders;

#[derive(Clone, Debug, PartialEq)]
pub struct Project {
    root: PathBuf,
    /// The git folder that all its worktrees share. `None` outside a repository.
    git_dir: Option<PathBuf>,
    /// The root, followed by the linked worktrees.
    checkouts: Vec<PathBuf>,
}

/// The working directory, with its links resolved.
pub fn working_dir() -> Result<PathBuf> {
    env::current_dir().context("cannot read the working directory; change to another")
}

impl Project {
    pub fn current() -> Result<Self> {
        Ok(Self::of(&working_dir()?))
    }

    /// The project of an absolute folder whose links are resolved. The folder need not exist.
    pub fn of(folder: &Path) -> Self {
        let Some(checkout) = folders::repository(folder) else {
            return Self { root: folder.into(), git_dir: None, checkouts: vec![folder.into()] };
        };
        let own_git_dir = git_dir_of(checkout);
        let (root, git_dir) = match path_in_file(&own_git_dir.join("commondir"), "") {
            Some(shared) => (main_checkout(&shared).to_owned(), shared),
            None => (checkout.to_owned(), own_git_dir),
        };
        let mut checkouts = vec![root.clone(), checkout.to_owned()];
        checkouts.dedup();
        checkouts.extend(linked_worktrees(&git_dir).filter(|worktree| worktree != checkout));
        Self { root, git_dir: Some(git_dir), checkouts }
    }

    /// The main worktree, the folder of a bare repository, or the single folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The last part of the root's path.
    pub fn name(&self) -> String {
        self.root.file_name().unwrap_or(self.root.as_os_str()).to_string_lossy().into()
    }

    pub fn is_repository(&self) -> bool {
        self.git_dir.is_some()
    }

    /// The root and every linked worktree.
    pub fn checkouts(&self) -> &[PathBuf] {
        &self.checkouts
    }

    /// Whether a session that runs in `folder` belongs to this project.
    pub fn holds(&self, folder: &Path) -> bool {
        self.relative(folder).is_some()
    }

    /// The path from the top of the worktree that holds `path`. `None` if it is outside the project.
    pub fn relative(&self, path: &Path) -> Option<PathBuf> {
        let path = composed(path);
        // A worktree can lie inside another, so the nearest one counts.
        let within = self.checkouts.iter().filter_map(|checkout| path.strip_prefix(composed(checkout)).ok());
        let rest = within.min_by_key(|rest| rest.as_os_str().len())?;
        (self.git_dir.is_some() || rest.as_os_str().is_empty()).then(|| rest.to_owned())
    }

    /// git's log of the commits that the main worktree has had checked out. Empty if there is none.
    pub fn reflog(&self) -> Vec<u8> {
        self.git_dir.as_ref().and_then(|git_dir| fs::read(git_dir.join("logs/HEAD")).ok()).unwrap_or_default()
    }
}

/// The branch that is checked out in a folder now.
pub fn branch_of(folder: &Path) -> Option<String> {
    let head = fs::read_to_string(git_dir_of(folders::repository(folder)?).join("HEAD")).ok()?;
    // A repository that keeps its references in a reftable has this placeholder.
    head.trim_end().strip_prefix("ref: refs/heads/").filter(|name| *name != ".invalid").map(String::from)
}

/// The spelling in which to compare paths. macOS takes `é` and `e` with a combining accent for the same name, and
/// Claude Code there records the first whatever the disk has.
pub fn composed(path: &Path) -> PathBuf {
    match path.to_str() {
        Some(text) if !text.is_ascii() => text.nfc().collect::<String>().into(),
        _ => path.into(),
    }
}

/// In a linked worktree or a submodule, `.git` is a file that names the real folder.
fn git_dir_of(checkout: &Path) -> PathBuf {
    let dot_git = checkout.join(".git");
    path_in_file(&dot_git, "gitdir: ").unwrap_or(dot_git)
}

/// A hidden git folder, such as `.git` or `.bare`, lies in the project's root. Any other is a bare repository.
fn main_checkout(git_dir: &Path) -> &Path {
    let is_hidden = git_dir.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    if is_hidden { git_dir.parent().unwrap_or(git_dir) } else { git_dir }
}

fn linked_worktrees(git_dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(git_dir.join("worktrees")).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some(path_in_file(&entry.path().join("gitdir"), "")?.parent()?.to_owned()))
}

/// The path that one of git's small files holds after `prefix`. It may be relative to that file.
fn path_in_file(file: &Path, prefix: &str) -> Option<PathBuf> {
    // Reading a named pipe would wait for ever.
    if !file.is_file() {
        return None;
    }
    let text = fs::read_to_string(file).ok()?;
    let path = file.parent()?.join(text.strip_prefix(prefix)?.trim_end_matches(['\r', '\n']));
    Some(path.canonicalize().unwrap_or(path))
}
