//! Reads transcripts newest first, and after that only those that change.

use std::collections::{HashMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use rayon::prelude::*;

use crate::agent::claude::history::{self, Summary};

#[derive(Default)]
pub struct Changes {
    pub changed: Vec<Summary>,
    pub removed: Vec<PathBuf>,
    /// Every transcript has been read.
    pub is_last: bool,
}

/// When a file was written, and its size.
type Stamp = (i64, u64);

#[derive(Default)]
pub struct Library {
    seen: HashMap<PathBuf, Stamp>,
    /// The newest last.
    unread: Vec<PathBuf>,
    removed: Vec<PathBuf>,
}

impl Library {
    /// Notes what has changed among these transcripts, and in these project folders.
    pub fn look_at(&mut self, paths: &[PathBuf]) {
        let projects = history::projects_dir();
        let (folders, files): (HashSet<_>, HashSet<_>) =
            paths.iter().partition(|path| path.parent() == Some(&projects));
        let mut files: HashSet<PathBuf> =
            files.into_iter().filter(|path| history::is_conversation(path)).cloned().collect();
        if !folders.is_empty() {
            let is_inside =
                |path: &&PathBuf| path.parent().is_some_and(|it| folders.contains(&it.to_owned()));
            files.extend(self.seen.keys().filter(is_inside).cloned());
            files.par_extend(folders.par_iter().flat_map_iter(|folder| history::transcripts_in(folder)));
        }
        let stamp =
            |path: &PathBuf| path.metadata().ok().filter(|it| it.is_file()).map(|it| (it.mtime(), it.len()));
        let mut stamped: Vec<_> = files.into_par_iter().map(|path| (stamp(&path), path)).collect();
        stamped.sort_unstable_by_key(|(stamp, _)| *stamp);
        for (stamp, path) in stamped {
            match stamp {
                Some(stamp) if self.seen.insert(path.clone(), stamp) != Some(stamp) => self.unread.push(path),
                None if self.seen.remove(&path).is_some() => self.removed.push(path),
                _ => {}
            }
        }
    }

    pub fn has_unread(&self) -> bool {
        !self.unread.is_empty() || !self.removed.is_empty()
    }

    /// Reads at most `limit` of the transcripts that were noted.
    pub fn read(&mut self, limit: usize) -> Changes {
        let batch = self.unread.split_off(self.unread.len().saturating_sub(limit));
        Changes {
            changed: history::summaries(&batch),
            removed: std::mem::take(&mut self.removed),
            is_last: false,
        }
    }
}
