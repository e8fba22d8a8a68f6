//! Follows a project that was renamed or moved, and a worktree that was removed.
//!
//! Claude Code files a conversation under the path of its folder, and knows nothing of a later move. So we note the
//! identity on disk of each project that we see, and look for that identity when a conversation's folder has gone.

use std::collections::{BTreeMap, HashMap};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use memchr::memmem;
use once_cell::unsync::OnceCell;
use serde::{Deserialize, Serialize};

use super::config::{self, Store};
use super::folders;
use super::project::{self, Project};
use crate::agent::claude::history::{self, Summary};

/// What a folder keeps when it is renamed. An inode alone would not do, because a deleted folder's is used again.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Identity {
    inode: u64,
    /// Unix nanoseconds.
    created: u64,
}

impl Identity {
    fn of(folder: &Path) -> Option<Self> {
        let metadata = folder.metadata().ok()?;
        let created = metadata.created().ok()?.duration_since(UNIX_EPOCH).ok()?;
        Some(Self { inode: metadata.ino(), created: created.as_nanos() as u64 })
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Seen {
    /// From each path that a project or one of its worktrees has had, to the identity of the project's root.
    folders: BTreeMap<String, Identity>,
}

/// Notes the project of a folder, so that it can be recognised under another name.
pub fn note(folder: &Path) {
    Seen::update(|seen| seen.note(&Project::of(folder)));
}

/// Where a conversation's folder has gone and we know its successor, puts that in `cwd`. Give the newest first.
pub fn follow(conversations: &mut [Summary]) {
    let here = project::working_dir().ok().map(Here::new);
    Seen::update(|seen| {
        let mut newest_in: HashMap<&Path, &Path> = HashMap::new();
        for conversation in conversations.iter().rev() {
            newest_in.extend(conversation.cwd.as_deref().map(|cwd| (cwd, conversation.path.as_path())));
        }
        let (present, gone): (Vec<_>, Vec<_>) = newest_in.into_iter().partition(|(cwd, _)| cwd.is_dir());
        present.iter().for_each(|(cwd, _)| seen.note(&Project::of(cwd)));
        here.iter().for_each(|here| seen.note(&here.project));

        let mut successors: HashMap<PathBuf, PathBuf> = HashMap::new();
        for (cwd, transcript) in gone {
            let successor = seen
                .successor(cwd)
                .or_else(|| folders::repository(cwd).map(Path::to_owned))
                .or_else(|| here.as_ref()?.adopt(cwd, transcript, seen));
            successors.extend(successor.map(|successor| (cwd.to_owned(), successor)));
        }
        for cwd in conversations.iter_mut().filter_map(|conversation| conversation.cwd.as_mut()) {
            if let Some(successor) = successors.get(cwd) {
                cwd.clone_from(successor);
            }
        }
    });
}

impl Seen {
    /// What is lost from this file is noted again, so no failure to read or write it stops a command.
    fn update(change: impl FnOnce(&mut Self)) {
        let store: Store<Self> = Store::new(config::state_dir().join("projects.json"), 1);
        let before = store.load().unwrap_or_default();
        let mut after = before.clone();
        change(&mut after);
        if after != before {
            let _ = store.overwrite(&after);
        }
    }

    fn note(&mut self, project: &Project) {
        project.checkouts().iter().for_each(|checkout| self.insert(checkout, project.root()));
    }

    fn insert(&mut self, folder: &Path, root: &Path) {
        if let (Some(folder), Some(identity)) = (folder.to_str(), Identity::of(root)) {
            self.folders.insert(folder.into(), identity);
        }
    }

    fn successor(&self, cwd: &Path) -> Option<PathBuf> {
        let mut missing = cwd.ancestors().take_while(|folder| !folder.exists());
        let (old_root, identity) = missing.find_map(|it| Some((it, *self.folders.get(it.to_str()?)?)))?;
        let paths = self.folders.iter().filter(|(_, noted)| **noted == identity);
        let root =
            paths.map(|(path, _)| Path::new(path)).find(|path| Identity::of(path) == Some(identity))?;
        let folder: PathBuf = root.iter().chain(cwd.strip_prefix(old_root).ok()?).collect();
        Some(if folder.is_dir() { folder } else { root.into() })
    }
}

/// The project that the user is in. It may have been renamed before we ever saw it.
struct Here {
    folder: PathBuf,
    project: Project,
    reflog: OnceCell<Vec<u8>>,
}

impl Here {
    fn new(folder: PathBuf) -> Self {
        Self { project: Project::of(&folder), folder, reflog: OnceCell::new() }
    }

    /// The folder here that took the place of `cwd`, if the transcript shows that it belongs to this project.
    fn adopt(&self, cwd: &Path, transcript: &Path, seen: &mut Seen) -> Option<PathBuf> {
        // People move Claude Code's folder of transcripts along with the project.
        if history::is_filed_under(transcript, &self.folder) {
            seen.insert(cwd, &self.folder);
            return Some(self.folder.clone());
        }
        let reflog = self.reflog.get_or_init(|| self.project.reflog());
        if reflog.is_empty() {
            return None;
        }
        let commit = history::starting_commit(transcript)?;
        memmem::find(reflog, format!(" {commit}").as_bytes())?;
        // `shop/api` has become `store/api` if there is such a folder. Otherwise it was the root itself.
        let root = self.project.root();
        let mut missing_parents = cwd.ancestors().skip(1).take_while(|folder| !folder.exists());
        let with_same_rest = missing_parents.find_map(|old_root| {
            let folder = root.join(cwd.strip_prefix(old_root).ok()?);
            folder.is_dir().then_some((old_root, folder))
        });
        let (old_root, folder) = with_same_rest.unwrap_or((cwd, root.into()));
        seen.insert(old_root, root);
        Some(folder)
    }
}
