//! The digests of all transcripts, those that Claude Code has deleted included.
//!
//! A message can be in several transcripts, and must count once. A digest keeps the key of each message that went
//! into its sums. When a key turns out to be in two digests, the transcripts that still exist are read again with that
//! message kept apart. So each key is in the sums of at most one digest, and if it is in none, the report counts one
//! of the copies that were kept apart.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use super::digest::Digest;
use super::progress::ProgressLine;
use super::saved::SavedDigests;
use crate::agent::claude::history::{self, LONGEST_LINE};
use crate::sessions::ui::format::counted;

pub struct LedgerEntry {
    pub digest: Digest,
    /// `None` if the file has been deleted, or replaced by one that lacks some of these messages.
    pub path: Option<PathBuf>,
}

#[derive(Default)]
pub struct Ledger {
    pub transcripts: Vec<LedgerEntry>,
    pub warnings: Vec<String>,
    /// The project folders whose digests differ from the saved ones.
    changed_folders: BTreeSet<String>,
}

/// A transcript that has to be read.
struct Unread {
    name: String,
    path: PathBuf,
    file: Metadata,
    /// The keys of the messages that are known to be in other transcripts too.
    shared: HashSet<u64>,
}

impl Ledger {
    /// Loads the saved digests, reads the transcripts that have changed, and saves the result. Without `use_cache`
    /// it reads every transcript and saves nothing.
    pub fn update(use_cache: bool, progress: &ProgressLine) -> Ledger {
        let saved = SavedDigests::new();
        let lock = use_cache.then(|| saved.lock());
        let mut ledger = Ledger::default();
        let is_whole = ledger.load(&saved);

        let unread = ledger.match_files(use_cache);
        ledger.read(unread, progress);
        ledger.drop_superseded();
        while ledger.keep_copies_apart(progress) {}
        ledger.warn_of_skipped_lines();

        // With a part missing, a message could end up in the sums of two saved digests.
        if let Some(lock) = lock
            && is_whole
            && !ledger.changed_folders.is_empty()
            && let Err(error) = lock.and_then(|_lock| ledger.save(&saved))
        {
            ledger.warnings.push(format!("these totals will not outlive their transcripts: {error:#}"));
        }
        ledger
    }

    /// Says whether every file could be read.
    fn load(&mut self, saved: &SavedDigests) -> bool {
        for digests in saved.load() {
            match digests {
                Ok(digests) => self
                    .transcripts
                    .extend(digests.into_iter().map(|digest| LedgerEntry { digest, path: None })),
                Err(error) => self
                    .warnings
                    .push(format!("deleted transcripts may be left out, and nothing is saved: {error:#}")),
            }
        }
        self.warnings.is_empty()
    }

    /// Gives each digest that is up to date its file's path, and returns the other files.
    fn match_files(&mut self, use_cache: bool) -> Vec<Unread> {
        let root = history::projects_dir();
        let with_metadata = |path: PathBuf| Some((path.metadata().ok().filter(Metadata::is_file)?, path));
        let files: Vec<(Metadata, PathBuf)> = history::project_dirs()
            .par_iter()
            .flat_map_iter(|folder| {
                history::transcripts_and_subagents_in(folder).into_iter().filter_map(with_metadata)
            })
            .collect();
        // Of several digests with one name, the last is the latest.
        let mut latest: HashMap<&str, (&Digest, &mut Option<PathBuf>)> = self
            .transcripts
            .iter_mut()
            .map(|it| (it.digest.name.as_str(), (&it.digest, &mut it.path)))
            .collect();
        let mut unread = Vec::new();
        for (file, path) in files {
            let name = path.strip_prefix(&root).unwrap_or(&path).to_string_lossy().into_owned();
            match latest.remove(name.as_str()) {
                Some((digest, found_at)) if use_cache && digest.is_up_to_date(&file) => {
                    *found_at = Some(path)
                }
                earlier => {
                    let shared = earlier.map(|(digest, _)| digest.apart_keys().collect()).unwrap_or_default();
                    unread.push(Unread { name, path, file, shared });
                }
            }
        }
        unread
    }

    fn read(&mut self, mut unread: Vec<Unread>, progress: &ProgressLine) {
        // The largest come first, so that no core is left with a big file at the end.
        unread.sort_by_key(|it| Reverse(it.file.len()));
        progress.add_work(unread.iter().map(|it| it.file.len()).sum());
        let read_one = |Unread { name, path, file, shared }| {
            let digest = Digest::read(name, &path, &file, &shared);
            progress.finish_work(file.len());
            (digest, path)
        };
        for (digest, path) in unread.into_iter().par_bridge().map(read_one).collect::<Vec<_>>() {
            match digest {
                Ok(digest) => {
                    self.changed_folders.insert(digest.project_folder().into());
                    self.transcripts.push(LedgerEntry { digest, path: Some(path) });
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => self.warnings.push(format!("cannot read {}: {error}", path.display())),
            }
        }
    }

    /// Drops each old digest whose messages are all in a file of the same name, which has grown or moved.
    fn drop_superseded(&mut self) {
        let mut existing: HashMap<&str, Vec<&Digest>> = HashMap::new();
        for transcript in self.transcripts.iter().filter(|it| it.path.is_some()) {
            existing.entry(transcript.digest.file_name()).or_default().push(&transcript.digest);
        }
        let is_superseded = |old: &LedgerEntry| {
            let mut successors = existing.get(old.digest.file_name()).into_iter().flatten();
            old.path.is_none() && successors.any(|new| new.holds_all_of(&old.digest))
        };
        let mut superseded = self.transcripts.iter().map(is_superseded).collect::<Vec<_>>().into_iter();
        for dropped in self.transcripts.extract_if(.., |_| superseded.next() == Some(true)) {
            self.changed_folders.insert(dropped.digest.project_folder().into());
        }
    }

    /// Reads again the files that have summed a message which another digest has too. Says whether there were any.
    fn keep_copies_apart(&mut self, progress: &ProgressLine) -> bool {
        if self.changed_folders.is_empty() {
            return false;
        }
        let doubled = self.doubled_keys();
        let mut unread = Vec::new();
        for transcript in &mut self.transcripts {
            let digest = &transcript.digest;
            if !doubled.is_empty()
                && digest.summed.iter().any(|key| doubled.contains(key))
                && let Some(path) = transcript.path.take()
                && let Ok(file) = path.metadata()
            {
                let summed = digest.summed.iter().copied().filter(|key| doubled.contains(key));
                let shared = summed.chain(digest.apart_keys()).collect();
                unread.push(Unread { name: digest.name.clone(), path, file, shared });
            }
        }
        if unread.is_empty() {
            return false;
        }
        self.read(unread, progress);
        self.drop_superseded();
        true
    }

    /// The keys that are in the sums of one digest and are in another digest too.
    fn doubled_keys(&self) -> HashSet<u64> {
        let digests = || self.transcripts.iter().map(|transcript| &transcript.digest);
        let mut summed = Vec::with_capacity(digests().map(|digest| digest.summed.len()).sum());
        digests().for_each(|digest| summed.extend_from_slice(&digest.summed));
        summed.par_sort_unstable();
        let summed_twice = summed.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]);
        let also_apart =
            digests().flat_map(Digest::apart_keys).filter(|key| summed.binary_search(key).is_ok());
        summed_twice.chain(also_apart).collect()
    }

    fn warn_of_skipped_lines(&mut self) {
        let with_skipped = self.transcripts.iter().filter(|it| it.digest.skipped_lines > 0);
        let warning = |path: &Path, count| {
            let lines = counted(count, "line");
            format!(
                "left out {lines} of {}: over {} MiB even with its texts cut short",
                path.display(),
                LONGEST_LINE >> 20
            )
        };
        self.warnings
            .extend(with_skipped.filter_map(|it| Some(warning(it.path.as_ref()?, it.digest.skipped_lines))));
    }

    fn save(&self, saved: &SavedDigests) -> Result<()> {
        let mut folders: BTreeMap<&str, Vec<&LedgerEntry>> =
            self.changed_folders.iter().map(|folder| (folder.as_str(), Vec::new())).collect();
        for transcript in &self.transcripts {
            if let Some(folder) = folders.get_mut(transcript.digest.project_folder()) {
                folder.push(transcript);
            }
        }
        folders.into_par_iter().try_for_each(|(folder, transcripts)| {
            let has_deleted = transcripts.iter().any(|it| it.path.is_none());
            saved.save(folder, transcripts.iter().map(|it| it.digest.clone()).collect(), has_deleted)
        })
    }
}
