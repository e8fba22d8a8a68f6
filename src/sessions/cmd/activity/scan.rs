//! Adds up every transcript, a project at a time, reading only those that changed since the last run.
//!
//! A message can be in several files. A pass sums each file whole and keeps four bytes a message to check
//! that none was summed twice. If one was, the next pass keeps it apart in the files that hold it, and the
//! cache remembers that.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, io};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::digest::{Digest, Entry, Fingerprint, fingerprint, stamp};
use super::progress::Progress;
use super::report::{Period, Report};
use crate::agent::claude::history::{self, stable_hash};
use crate::sessions::core::config::{self, Store};

const CACHE_VERSION: u32 = 1;

/// One project's digests, by file name.
#[derive(Default, Serialize, Deserialize)]
struct Cache {
    prices: u64,
    files: BTreeMap<String, Digest>,
}

struct Copy {
    entry: Entry,
    session: u64,
    project: String,
}

struct Pass {
    report: Report,
    summed: Vec<Fingerprint>,
    /// The best copy of each message that was kept apart.
    apart: BTreeMap<u64, Box<Copy>>,
}

pub fn scan(period: &Period, use_cache: bool, progress: &Progress) -> Report {
    let mut projects = history::project_dirs();
    // With no cache at all, a second pass would read every file again.
    let scratch = (!use_cache).then(tempfile::tempdir).and_then(Result::ok);
    let for_this_run = || Some(scratch.as_ref()?.path().join("cache"));
    let cache_dir = use_cache.then(|| cache_dir(&projects)).or_else(for_this_run);
    if cache_dir.as_ref().is_none_or(|dir| !dir.exists()) {
        // The largest first, so that no core is left with a big file at the end.
        projects.par_sort_by_cached_key(|project| Reverse(largest_file(project)));
    }
    let mut shared = HashSet::new();
    loop {
        progress.start(projects.len());
        // Room that is never touched costs no memory, while growing leaves its old copies behind.
        let summed = Vec::with_capacity(1 << 22);
        let pass = Mutex::new(Pass { report: Report::new(period.clone()), summed, apart: BTreeMap::new() });
        projects.iter().par_bridge().for_each(|project| {
            let store =
                cache_dir.as_ref().map(|dir| Store::new(dir.join(cache_name(project)), CACHE_VERSION));
            let (cache, unreadable) = refresh(project, store, &shared, progress);
            let mut pass = pass.lock().unwrap();
            pass.report.unreadable.extend(unreadable);
            cache.files.into_values().for_each(|digest| pass.add(digest));
            progress.finish_project();
        });
        let mut pass = pass.into_inner().unwrap();
        let doubled = pass.doubled();
        if doubled.is_empty() {
            for copy in pass.apart.values() {
                pass.report.add(&copy.entry, copy.session, &copy.project);
            }
            return pass.report;
        }
        shared.extend(doubled);
    }
}

fn largest_file(project: &Path) -> Option<u64> {
    fs::read_dir(project).ok()?.filter_map(|entry| Some(entry.ok()?.metadata().ok()?.len())).max()
}

impl Pass {
    fn add(&mut self, digest: Digest) {
        let Digest { session, project, .. } = digest;
        self.summed.extend(digest.summed);
        for entry in &digest.sums {
            self.report.add(entry, session, &project);
        }
        for (key, entry) in digest.apart {
            // The session took part, whichever copy is counted.
            self.report.add(&Entry { counts: Default::default(), ..entry.clone() }, session, &project);
            let copy = Copy { entry, session, project: project.clone() };
            if self.apart.get(&key).is_none_or(|kept| copy.beats(kept)) {
                self.apart.insert(key, Box::new(copy));
            }
        }
    }

    /// Messages that went into a sum although they are somewhere else too.
    fn doubled(&mut self) -> Vec<Fingerprint> {
        self.summed.sort_unstable();
        let twice = self.summed.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]);
        let apart = self.apart.keys().map(|key| fingerprint(*key));
        twice.chain(apart.filter(|print| self.summed.binary_search(print).is_ok())).collect()
    }
}

impl Copy {
    /// The final usage wins, then the fullest copy, then the earliest. The rest only makes runs agree.
    fn beats(&self, other: &Copy) -> bool {
        let (ours, theirs) = (&self.entry.counts, &other.entry.counts);
        let tie_break = (theirs.tool_calls, self.entry.time, &self.project)
            < (ours.tool_calls, other.entry.time, &other.project);
        ours.spend.supersedes(&theirs.spend) || (!theirs.spend.supersedes(&ours.spend) && tie_break)
    }
}

/// A project's digests, brought up to date, and a complaint for each file that could not be read.
fn refresh(
    project: &Path,
    store: Option<Store<Cache>>,
    shared: &HashSet<Fingerprint>,
    progress: &Progress,
) -> (Cache, Vec<String>) {
    let prices = history::prices_hash();
    let cached = store.as_ref().and_then(|store| store.load().ok()).filter(|cache| cache.prices == prices);
    let mut old = cached.unwrap_or_default().files;
    let mut cache = Cache { prices, files: BTreeMap::new() };
    let mut stale = Vec::new();
    for path in history::transcripts_and_subagents_in(project) {
        let Some(file) = path.metadata().ok().filter(|file| file.is_file()) else { continue };
        let name = path.strip_prefix(project).unwrap_or(&path).to_string_lossy().into_owned();
        match old.remove(&name) {
            Some(digest)
                if digest.stamp == stamp(&file)
                    && !digest.summed.iter().any(|print| shared.contains(print)) =>
            {
                cache.files.insert(name, digest);
            }
            previous => {
                stale.push((name, path, file, previous.map(|digest| digest.apart).unwrap_or_default()))
            }
        }
    }
    let has_changed = !stale.is_empty() || !old.is_empty();
    stale.sort_by_key(|(_, _, file, _)| Reverse(file.len()));
    let read = stale.into_par_iter().with_max_len(1).map(|(name, path, file, was_apart)| {
        let was_apart: HashSet<_> = was_apart.iter().map(|(key, _)| fingerprint(*key)).collect();
        let digest = Digest::read(&path, &file, project, |print| {
            shared.contains(&print) || was_apart.contains(&print)
        });
        progress.finish_file(file.len());
        (name, digest)
    });
    let mut unreadable = Vec::new();
    for (name, digest) in read.collect::<Vec<_>>() {
        match digest {
            Ok(digest) => drop(cache.files.insert(name, digest)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => unreadable.push(format!("{}: {error}", project.join(name).display())),
        }
    }
    if let Some(store) = store.filter(|_| has_changed) {
        // Without a cache the next run is slower, and just as right.
        let _ = store.overwrite(&cache);
    }
    (cache, unreadable)
}

/// The cache folder for this Claude config folder, cleared of projects that are gone.
fn cache_dir(projects: &[PathBuf]) -> PathBuf {
    let name = format!("activity-{:016x}", stable_hash(&history::projects_dir().to_string_lossy()));
    let dir = config::cache_dir().join(name);
    let wanted: HashSet<PathBuf> = projects.iter().map(|project| dir.join(cache_name(project))).collect();
    for path in fs::read_dir(&dir).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if path.extension().is_some_and(|extension| extension == "json") && !wanted.contains(&path) {
            let _ = fs::remove_file(path);
        }
    }
    dir
}

fn cache_name(project: &Path) -> String {
    format!("{:016x}.json", stable_hash(&project.to_string_lossy()))
}
