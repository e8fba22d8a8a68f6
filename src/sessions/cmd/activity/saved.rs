//! The digests as they are stored: a file for each of Claude Code's project folders, in the state folder.

use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::digest::Digest;
use crate::agent::claude::history::{self, stable_hash};
use crate::sessions::core::config::{self, Store};

/// Stored message keys are compared with new ones, so a change in how keys are made needs a new version too.
const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
struct SavedFolder {
    transcripts: Vec<Digest>,
}

pub struct SavedDigests {
    dir: PathBuf,
}

impl SavedDigests {
    /// Those of the Claude config folder in use.
    pub fn new() -> SavedDigests {
        let projects = history::projects_dir();
        // The config folder outlives `projects`, so only its own links are resolved.
        let config_dir = projects.parent().and_then(|folder| folder.canonicalize().ok()).unwrap_or(projects);
        let name = format!("{:016x}", stable_hash(&config_dir.to_string_lossy()));
        SavedDigests { dir: config::state_dir().join("activity").join(name) }
    }

    /// Waits for any other run, and keeps the next one waiting until the file is dropped.
    pub fn lock(&self) -> Result<File> {
        config::lock(&self.dir.join("lock"))
    }

    /// The digests in each file.
    pub fn load(&self) -> Vec<Result<Vec<Digest>>> {
        let entries = fs::read_dir(&self.dir).into_iter().flatten().flatten();
        // A power cut can leave a file empty, though only one whose transcripts all still existed.
        let written = entries.filter(|entry| entry.metadata().is_ok_and(|file| file.len() > 0));
        let mut paths: Vec<PathBuf> = written.map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
        let load = |path| Store::<SavedFolder>::new(path, VERSION).load().map(|saved| saved.transcripts);
        paths.into_par_iter().map(load).collect()
    }

    /// Waits for the disk only if `is_only_copy`, which says that some of these can no longer be computed again.
    pub fn save(&self, folder: &str, transcripts: Vec<Digest>, is_only_copy: bool) -> Result<()> {
        let store = Store::new(self.dir.join(format!("{:016x}.json", stable_hash(folder))), VERSION);
        let saved = SavedFolder { transcripts };
        if is_only_copy { store.save(&saved) } else { store.overwrite(&saved) }
    }
}
