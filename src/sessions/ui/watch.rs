//! File events for paths that may not exist yet, or may be replaced.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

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

type Report = Arc<dyn Fn(Result<Vec<PathBuf>>) + Send + Sync>;

enum Order {
    Watch(Vec<PathBuf>),
    /// Move the kernel's watches to where they are needed, since folders have come or gone.
    Renew,
    Stop,
}

/// Its work is done on a thread, because a thousand watches take longer than a frame.
pub struct Watcher(mpsc::Sender<Order>);

impl Watcher {
    pub fn new(report: impl Fn(Result<Vec<PathBuf>>) + Send + Sync + 'static) -> Result<Watcher> {
        let report: Report = Arc::new(report);
        let shared = Arc::new(Mutex::new(Shared::default()));
        let (orders, inbox) = mpsc::channel();
        let (state, send, own_orders) = (shared.clone(), report.clone(), orders.clone());
        let kernel = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let mut state = state.lock().unwrap();
            let changed = event.map(|event| state.changed_by(&event)).unwrap_or_default();
            if std::mem::take(&mut state.has_moved) {
                let _ = own_orders.send(Order::Renew);
            }
            if !changed.is_empty() {
                send(Ok(changed));
            }
        });
        let watches =
            Watches { kernel: kernel.context("cannot watch files")?, wanted: Vec::new(), shared, report };
        thread::spawn(move || watches.obey(&inbox));
        Ok(Watcher(orders))
    }

    pub fn set(&self, paths: Vec<PathBuf>) {
        let _ = self.0.send(Order::Watch(paths));
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.send(Order::Stop);
    }
}

struct Watches {
    kernel: RecommendedWatcher,
    wanted: Vec<PathBuf>,
    shared: Arc<Mutex<Shared>>,
    report: Report,
}

impl Watches {
    fn obey(mut self, inbox: &mpsc::Receiver<Order>) {
        while let Ok(first) = inbox.recv() {
            let mut is_due = false;
            for order in [first].into_iter().chain(inbox.try_iter()) {
                match order {
                    Order::Watch(paths) if paths == self.wanted => {}
                    Order::Watch(paths) => (self.wanted, is_due) = (paths, true),
                    Order::Renew => is_due = true,
                    Order::Stop => return,
                }
            }
            // A missing path may appear before its folder is watched, so look until nothing is new.
            while is_due {
                match self.arm() {
                    Ok(fresh) if fresh.is_empty() => is_due = false,
                    Ok(fresh) => (self.report)(Ok(fresh)),
                    Err(error) => return (self.report)(Err(error)),
                }
            }
        }
    }

    /// Returns the wanted paths that were not watched until now.
    fn arm(&mut self) -> Result<Vec<PathBuf>> {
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
        Ok(fresh)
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
