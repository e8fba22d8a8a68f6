//! Translates between the paths that were asked for and the folders and events that the kernel deals in.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Targets {
    /// From where each target really is, with links resolved, to the names by which it was asked for. For a missing
    /// target, the place is the first missing step on the way to it.
    names: HashMap<PathBuf, Vec<PathBuf>>,
    /// The folders whose entries have to be watched.
    pub folders: BTreeSet<PathBuf>,
}

impl Targets {
    pub fn of(wanted: &[PathBuf]) -> Targets {
        let mut targets = Targets::default();
        for name in wanted {
            let Some((folder, place)) = resolve(name) else { continue };
            targets.folders.insert(folder);
            targets.names.entry(place).or_default().push(name.clone());
        }
        targets
    }

    /// The names that `earlier` did not cover.
    pub fn added_since(&self, earlier: &Targets) -> Vec<PathBuf> {
        let was_covered = |place: &PathBuf| {
            let folder = if self.folders.contains(place) { Some(place.as_path()) } else { place.parent() };
            earlier.names.contains_key(place) && folder.is_some_and(|folder| earlier.folders.contains(folder))
        };
        self.names
            .iter()
            .filter(|(place, _)| !was_covered(place))
            .flat_map(|(_, names)| names)
            .cloned()
            .collect()
    }

    pub fn all_names(&self) -> Vec<PathBuf> {
        self.names.values().flatten().cloned().collect()
    }

    /// Whether this is a target or the folder of one, so that its coming or going changes what has to be watched.
    pub fn depends_on(&self, path: &Path) -> bool {
        self.folders.contains(path) || self.names.contains_key(path)
    }

    /// The names, or entries of named folders, that a change at this real path concerns.
    pub fn changed_by(&self, path: &Path) -> Vec<PathBuf> {
        let names_of = |place: &Path| self.names.get(place).into_iter().flatten();
        let mut changed: Vec<PathBuf> = names_of(path).cloned().collect();
        if self.folders.contains(path) {
            let inside = self.names.iter().filter(|(place, _)| place.parent() == Some(path));
            changed.extend(inside.flat_map(|(_, names)| names).cloned());
        }
        if let (Some(parent), Some(entry)) = (path.parent(), path.file_name()) {
            changed.extend(names_of(parent).map(|folder| folder.join(entry)));
        }
        changed
    }
}

/// The folder to watch for a path, and the place whose events matter: that folder itself, or one of its entries.
fn resolve(wanted: &Path) -> Option<(PathBuf, PathBuf)> {
    let wanted = std::path::absolute(wanted).ok()?;
    let (existing, real) = wanted.ancestors().find_map(|path| Some((path, path.canonicalize().ok()?)))?;
    match wanted.strip_prefix(existing).ok()?.iter().next() {
        Some(missing) => Some((real.clone(), real.join(missing))),
        None if real.is_dir() => Some((real.clone(), real)),
        None => Some((real.parent()?.into(), real)),
    }
}
