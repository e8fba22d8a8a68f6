//! File events for paths that may not exist yet, or may be replaced.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use notify::{ErrorKind, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

#[derive(Default)]
struct Shared {
    /// From where a target is, with links resolved, to the names it was asked for by. For a missing
    /// target, that is the first missing step on the way to it.
    targets: HashMap<PathBuf, Vec<PathBuf>>,
    /// The folders that the kernel watches.
    folders: HashSet<PathBuf>,
    /// Whether a target or a watched folder may have come or gone.
    has_moved: bool,
}

type Report = Arc<dyn Fn(Vec<PathBuf>) + Send + Sync>;

pub struct Watcher {
    kernel: RecommendedWatcher,
    wanted: Vec<PathBuf>,
    shared: Arc<Mutex<Shared>>,
    report: Report,
}

impl Watcher {
    pub fn new(report: impl Fn(Vec<PathBuf>) + Send + Sync + 'static) -> Result<Watcher> {
        let report: Report = Arc::new(report);
        let shared = Arc::new(Mutex::new(Shared::default()));
        let (state, send) = (shared.clone(), report.clone());
        let kernel = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let changed = event.map(|event| state.lock().unwrap().changed_by(&event)).unwrap_or_default();
            if !changed.is_empty() {
                send(changed);
            }
        });
        Ok(Watcher { kernel: kernel.context("cannot watch files")?, wanted: Vec::new(), shared, report })
    }

    pub fn set(&mut self, paths: Vec<PathBuf>) -> Result<()> {
        if paths == self.wanted {
            return Ok(());
        }
        self.wanted = paths;
        self.arm()
    }

    /// Moves the kernel's watches to where they are needed, if folders have come or gone.
    pub fn renew(&mut self) -> Result<()> {
        let has_moved = std::mem::take(&mut self.shared.lock().unwrap().has_moved);
        if has_moved { self.arm() } else { Ok(()) }
    }

    fn arm(&mut self) -> Result<()> {
        let (mut next, mut fresh) = (Shared::default(), Vec::new());
        let previous = {
            let mut shared = self.shared.lock().unwrap();
            for wanted in &self.wanted {
                let Some((folder, target)) = resolve(wanted) else { continue };
                if !shared.folders.contains(&folder) || !shared.targets.contains_key(&target) {
                    fresh.push(wanted.clone());
                }
                next.folders.insert(folder);
                next.targets.entry(target).or_default().push(wanted.clone());
            }
            shared.targets = next.targets;
            std::mem::replace(&mut shared.folders, next.folders.clone())
        };
        if previous != next.folders {
            let mut kernel = self.kernel.paths_mut();
            for folder in previous.difference(&next.folders) {
                let _ = kernel.remove(folder);
            }
            for folder in next.folders.difference(&previous) {
                // Any other failure is a folder that just went away, or that we could not read anyway.
                if let Err(error) = kernel.add(folder, RecursiveMode::NonRecursive)
                    && matches!(error.kind, ErrorKind::MaxFilesWatch)
                {
                    return Err(error)
                        .context("cannot watch more folders; raise fs.inotify.max_user_watches");
                }
            }
            kernel.commit()?;
        }
        if !fresh.is_empty() {
            // A missing path may have appeared before its folder was watched.
            self.shared.lock().unwrap().has_moved = true;
            (self.report)(fresh);
        }
        Ok(())
    }
}

impl Shared {
    fn changed_by(&mut self, event: &notify::Event) -> Vec<PathBuf> {
        if event.need_rescan() {
            self.has_moved = true;
            return self.targets.values().flatten().cloned().collect();
        }
        // Our own reads are events too.
        if matches!(event.kind, EventKind::Access(_)) {
            return Vec::new();
        }
        let mut changed = Vec::new();
        for path in &event.paths {
            self.has_moved |= self.folders.contains(path) || self.targets.contains_key(path);
            // A folder that was removed or renamed needs a new watch, even if it is back already.
            if self.folders.remove(path) {
                let inside = self.targets.iter().filter(|(target, _)| target.parent() == Some(path));
                changed.extend(inside.flat_map(|(_, names)| names).cloned());
            }
            changed.extend(self.targets.get(path).into_iter().flatten().cloned());
            if let (Some(parent), Some(name)) = (path.parent(), path.file_name()) {
                changed
                    .extend(self.targets.get(parent).into_iter().flatten().map(|folder| folder.join(name)));
            }
        }
        changed
    }
}

/// The folder to watch for a path, and the path in it (or the folder itself) whose events matter.
fn resolve(wanted: &Path) -> Option<(PathBuf, PathBuf)> {
    let wanted = std::path::absolute(wanted).ok()?;
    let (existing, real) = wanted.ancestors().find_map(|path| Some((path, path.canonicalize().ok()?)))?;
    match wanted.strip_prefix(existing).ok()?.iter().next() {
        Some(missing) => Some((real.clone(), real.join(missing))),
        None if real.is_dir() => Some((real.clone(), real)),
        None => Some((real.parent()?.into(), real)),
    }
}
