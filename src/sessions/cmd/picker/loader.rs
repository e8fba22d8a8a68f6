//! Reads transcripts newest first, and after that only those that change.

use std::collections::{HashMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::agent::claude::history::{self, Summary};
use crate::sessions::core::conversations;
use crate::sessions::core::project::Project;

#[derive(Default)]
pub struct Changes {
    pub changed: Vec<Summary>,
    pub removed: Vec<PathBuf>,
    /// Every transcript has now been read at least once.
    pub is_complete: bool,
}

/// When a file was written, and its size.
type Version = (i64, u64);

pub struct Loader {
    /// One for each account. Each holds a folder of transcripts for each working directory.
    projects_dirs: Vec<PathBuf>,
    seen: HashMap<PathBuf, Version>,
    /// The newest last.
    unread: Vec<PathBuf>,
    removed: Vec<PathBuf>,
}

impl Loader {
    pub fn new(projects_dirs: Vec<PathBuf>) -> Self {
        Self { projects_dirs, seen: HashMap::new(), unread: Vec::new(), removed: Vec::new() }
    }

    /// Notes what has changed among these transcripts, and in these folders of transcripts.
    pub fn scan(&mut self, paths: &[PathBuf]) {
        let is_folder =
            |path: &&Path| self.projects_dirs.iter().any(|projects| path.parent() == Some(projects));
        let (folders, files): (HashSet<&Path>, HashSet<&Path>) =
            paths.iter().map(PathBuf::as_path).partition(is_folder);
        let mut files: HashSet<PathBuf> =
            files.into_iter().filter(|path| history::is_conversation(path)).map(Path::to_owned).collect();
        if !folders.is_empty() {
            let is_inside = |path: &&PathBuf| path.parent().is_some_and(|parent| folders.contains(parent));
            files.extend(self.seen.keys().filter(is_inside).cloned());
            files.par_extend(folders.par_iter().flat_map_iter(|folder| history::transcripts_in(folder)));
        }
        let mut versions: Vec<_> = files.into_par_iter().map(|path| (version_of(&path), path)).collect();
        versions.sort_unstable_by_key(|(version, _)| *version);
        for (version, path) in versions {
            let before = match version {
                Some(version) => self.seen.insert(path.clone(), version),
                None => self.seen.remove(&path),
            };
            if before != version {
                if version.is_some() { self.unread.push(path) } else { self.removed.push(path) }
            }
        }
    }

    pub fn has_changes(&self) -> bool {
        !self.unread.is_empty() || !self.removed.is_empty()
    }

    /// Reads at most `limit` of the transcripts that were noted.
    pub fn read(&mut self, limit: usize) -> Changes {
        let batch = self.unread.split_off(self.unread.len().saturating_sub(limit));
        Changes {
            changed: conversations::read(&batch),
            removed: std::mem::take(&mut self.removed),
            is_complete: false,
        }
    }
}

/// Every folder of transcripts. A mistake in the list of accounts has stopped the picker before this is called.
pub fn all_folders() -> Vec<PathBuf> {
    conversations::folders().unwrap_or_default()
}

/// The folders that are likely to hold a project's transcripts. Only a transcript itself can tell for sure.
pub fn folders_of(project: &Project) -> Vec<PathBuf> {
    let names: Vec<String> = project.checkouts().iter().map(|it| history::project_name(it)).collect();
    let is_likely = |folder: &PathBuf| {
        let folder = folder.file_name().unwrap_or_default().to_string_lossy();
        let mut rests = names.iter().filter_map(|name| folder.strip_prefix(name));
        rests.any(|rest| rest.is_empty() || (project.is_repository() && rest.starts_with('-')))
    };
    all_folders().into_iter().filter(is_likely).collect()
}

fn version_of(path: &Path) -> Option<Version> {
    let metadata = path.metadata().ok()?;
    metadata.is_file().then(|| (metadata.mtime(), metadata.len()))
}
