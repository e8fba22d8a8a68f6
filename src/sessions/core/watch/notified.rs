//! Watching through the kernel: inotify on Linux, FSEvents on macOS.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use notify::{ErrorKind, Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::targets::Targets;

/// FSEvents starts to fail at a few dozen paths.
const MAX_ROOTS: usize = 12;

#[derive(Clone, Copy)]
pub enum Scope {
    /// One watch for each folder. It suits inotify, which has no other way to watch a tree.
    EachFolder,
    /// A few trees that hold all the folders. The events from elsewhere in them are dropped.
    Roots,
}

pub struct Notified {
    kernel: RecommendedWatcher,
    scope: Scope,
    shared: Arc<Mutex<Shared>>,
    report: Arc<dyn Fn(Vec<PathBuf>) + Send + Sync>,
}

/// What the thread that receives events needs to know too.
#[derive(Default)]
struct Shared {
    targets: Targets,
    /// The paths that the kernel was asked to watch.
    watches: BTreeSet<PathBuf>,
    /// Watched paths that may have been replaced. The watch stays with the old folder, so each needs a new one.
    replaced: BTreeSet<PathBuf>,
}

impl Notified {
    /// `renew` is called when [`Notified::watch`] should be called again.
    pub fn new(
        scope: Scope,
        report: impl Fn(Vec<PathBuf>) + Send + Sync + 'static,
        renew: impl Fn() + Send + 'static,
    ) -> notify::Result<Notified> {
        let shared = Arc::new(Mutex::new(Shared::default()));
        let report = Arc::new(report);
        let state = shared.clone();
        let forward = report.clone();
        let kernel = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // Our own reads are events too.
            let Some(event) = event.ok().filter(|event| !matches!(event.kind, EventKind::Access(_))) else {
                return;
            };
            let mut state = state.lock().unwrap();
            if event.need_rescan() || event.paths.iter().any(|path| state.targets.depends_on(path)) {
                renew();
            }
            let changed = state.changed_by(&event);
            if !changed.is_empty() {
                forward(changed);
            }
        })?;
        Ok(Notified { kernel, scope, shared, report })
    }

    pub fn watch(&mut self, wanted: &[PathBuf]) -> notify::Result<()> {
        // A missing path may appear before its folder is watched, so look again until nothing is new.
        loop {
            let added = self.update(Targets::of(wanted))?;
            if added.is_empty() {
                return Ok(());
            }
            (self.report)(added);
        }
    }

    /// Returns the wanted paths that were not watched until now.
    fn update(&mut self, targets: Targets) -> notify::Result<Vec<PathBuf>> {
        let (watches, mode) = match self.scope {
            Scope::EachFolder => (targets.folders.clone(), RecursiveMode::NonRecursive),
            Scope::Roots => (roots(&targets.folders), RecursiveMode::Recursive),
        };
        let mut shared = self.shared.lock().unwrap();
        let replaced = std::mem::take(&mut shared.replaced);
        let mut added = targets.added_since(&shared.targets);
        added.extend(replaced.iter().flat_map(|folder| targets.changed_by(folder)));
        shared.targets = targets;
        let previous = std::mem::replace(&mut shared.watches, watches.clone());
        // The kernel's thread needs the lock to make progress, and the calls below wait for that thread.
        drop(shared);

        let kept: BTreeSet<PathBuf> =
            previous.intersection(&watches).filter(|path| !replaced.contains(*path)).cloned().collect();
        if kept != previous || kept != watches {
            let mut kernel = self.kernel.paths_mut();
            for path in previous.difference(&kept) {
                let _ = kernel.remove(path);
            }
            for path in watches.difference(&kept) {
                // Any other failure is a folder that has just gone, or that we could not read anyway.
                if let Err(error) = kernel.add(path, mode)
                    && matches!(error.kind, ErrorKind::MaxFilesWatch)
                {
                    return Err(error);
                }
            }
            kernel.commit()?;
        }
        Ok(added)
    }
}

impl Shared {
    fn changed_by(&mut self, event: &Event) -> Vec<PathBuf> {
        if event.need_rescan() {
            return self.targets.all_names();
        }
        self.replaced.extend(event.paths.iter().filter(|path| self.watches.contains(*path)).cloned());
        event.paths.iter().flat_map(|path| self.targets.changed_by(path)).collect()
    }
}

/// At most [`MAX_ROOTS`] folders whose trees hold all of `folders`, as deep as that allows.
fn roots(folders: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    let mut depth = folders.iter().map(|folder| folder.iter().count()).max().unwrap_or(0);
    loop {
        let mut roots = BTreeSet::<PathBuf>::new();
        // In this order a folder comes just before those inside it.
        for folder in folders {
            if roots.last().is_none_or(|root| !Path::starts_with(folder, root)) {
                roots.insert(folder.iter().take(depth).collect());
            }
        }
        if roots.len() <= MAX_ROOTS {
            return roots;
        }
        depth -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_folders_come_down_to_a_few_roots() {
        let projects = (0..300).map(|number| format!("/home/a/.claude/projects/{number}"));
        let others = ["/repo", "/repo/src/deep", "/repo-2", "/tmp/records"].map(String::from);
        let folders = projects.chain(others).map(PathBuf::from).collect();
        let expected = ["/home/a/.claude/projects", "/repo", "/repo-2", "/tmp/records"];
        assert_eq!(roots(&folders), expected.map(PathBuf::from).into());
    }
}
