//! The provider and account of each conversation that we have seen open, so that it is resumed with the same.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::config::{self, Store};
use crate::agent::claude::provider::Provider;

/// A transcript can move or be on a disk that is not mounted, so its absence alone does not end a record.
const SHORTEST_LIFE: Duration = Duration::from_secs(90 * 24 * 60 * 60);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Remembered {
    pub provider: Provider,
    /// Such as `--settings=FILE`, since settings can choose a provider too.
    pub settings_flags: Vec<String>,
    pub transcript: PathBuf,
}

pub fn load(id: &str) -> Result<Option<Remembered>> {
    let store = store(id);
    store.path().exists().then(|| store.load()).transpose()
}

pub fn save(id: &str, remembered: &Remembered) -> Result<()> {
    store(id).overwrite(remembered)
}

/// Removes the records of conversations that Claude Code has deleted.
pub fn prune() {
    let is_old = |path: &Path| {
        let age = path.metadata().ok().and_then(|metadata| metadata.modified().ok()?.elapsed().ok());
        age.is_some_and(|age| age > SHORTEST_LIFE)
    };
    let paths = fs::read_dir(folder()).into_iter().flatten().flatten().map(|file| file.path());
    for path in paths.filter(|path| is_old(path)) {
        if Store::<Remembered>::new(&path, 1).load().is_ok_and(|record| !record.transcript.exists()) {
            let _ = fs::remove_file(path);
        }
    }
}

fn store(id: &str) -> Store<Remembered> {
    Store::new(folder().join(format!("{}.json", id.replace('/', "-"))), 1)
}

fn folder() -> PathBuf {
    config::state_dir().join("providers")
}
