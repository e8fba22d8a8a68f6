//! Which project each conversation belongs to. A repository and its worktrees are one, under any earlier name too.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::digest::Digest;
use super::ledger::LedgerEntry;
use crate::agent::claude::history::Summary;
use crate::sessions::core::moves;
use crate::sessions::core::project::{Project, composed};
use crate::text::short_path;

/// From the folder in which conversations were started to the root of its project.
pub struct ProjectRoots(HashMap<String, String>);

impl ProjectRoots {
    pub fn of(transcripts: &[LedgerEntry]) -> ProjectRoots {
        let mut latest: HashMap<&str, &LedgerEntry> = HashMap::new();
        for transcript in transcripts {
            let kept = latest.entry(&transcript.digest.cwd).or_insert(transcript);
            if transcript.digest.created > kept.digest.created {
                *kept = transcript;
            }
        }
        let summary = |LedgerEntry { digest, path }: &LedgerEntry| {
            // A worktree that has been removed no longer tells its repository.
            let folder = if Path::new(&digest.cwd).is_dir() { &digest.cwd } else { &digest.project };
            let cwd = Path::new(folder).is_absolute().then(|| folder.into());
            Summary { cwd, path: path.clone().unwrap_or_default(), ..Summary::default() }
        };
        let mut summaries: Vec<Summary> = latest.values().map(|transcript| summary(transcript)).collect();
        moves::follow(&mut summaries);
        let root = |(cwd, summary): (&&str, Summary)| {
            let root = summary.cwd.map_or(cwd.to_string(), |folder| root_of(&folder));
            (cwd.to_string(), root)
        };
        ProjectRoots(latest.keys().zip(summaries).map(root).collect())
    }

    pub fn root(&self, digest: &Digest) -> &str {
        &self.0[&digest.cwd]
    }

    /// The root of the project of a folder. If there is no such folder, a project in the history that has that path
    /// or name.
    pub fn find(&self, name: &Path) -> Result<String> {
        if let Ok(folder) = name.canonicalize() {
            return Ok(root_of(&folder));
        }
        let path: PathBuf = std::path::absolute(name)?;
        let matches = |(cwd, root): &(&String, &String)| {
            path == Path::new(cwd) || path == Path::new(root) || Path::new(root).ends_with(name)
        };
        let roots: BTreeSet<&String> = self.0.iter().filter(matches).map(|(_, root)| root).collect();
        match Vec::from_iter(roots)[..] {
            [] => bail!("{name:?} is neither a folder nor a project in the history"),
            [root] => Ok(root.clone()),
            ref several => {
                let paths: Vec<String> = several.iter().map(|root| short_path(root.as_ref())).collect();
                bail!("{name:?} could be {} projects; give its path:\n  {}", paths.len(), paths.join("\n  "))
            }
        }
    }
}

fn root_of(folder: &Path) -> String {
    let project = Project::of(folder);
    // Claude Code for macOS records a name with composed accents, however it is spelled on disk.
    composed(project.root()).to_string_lossy().into()
}
