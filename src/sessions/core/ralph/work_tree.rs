//! The folder that a loop works in, and the files that keep its state.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::options::LoopOptions;
use super::record::{self, LoopRecord};
use super::state::{LoopState, LoopStatus};
use crate::sessions::core::config::Store;
use crate::sessions::core::folders;
use crate::system::process::Process;
use crate::text::short_path;

const STATE_VERSION: u32 = 1;
const STATE_FILE: &str = ".claude/ralph-state.json";
const MAX_STATE_BYTES: u64 = 16 << 20;

/// The git work tree that holds a folder, or else the folder. It has one loop.
#[derive(Clone)]
pub struct WorkTree {
    pub root: PathBuf,
}

#[derive(Clone, Default)]
pub struct StoredLoop {
    pub state: LoopState,
    /// `None` if this user has started no loop here. The state then came from someone else, or from another place.
    pub record: Option<LoopRecord>,
}

impl StoredLoop {
    /// The loop's process, while it runs.
    pub fn process(&self) -> Option<Process> {
        self.record.as_ref()?.process.filter(|process| process.is_alive())
    }
}

impl WorkTree {
    pub fn holding(folder: &Path) -> Result<WorkTree> {
        let folder = folder.canonicalize().with_context(|| format!("cannot open {}", folder.display()))?;
        Ok(WorkTree { root: folders::checkout(&folder).into() })
    }

    /// The files that hold the loop.
    pub fn stored_files(&self) -> [PathBuf; 2] {
        [self.state_path(), record::store(&self.root).path().into()]
    }

    pub fn load(&self) -> Result<StoredLoop> {
        let mut stored = self.read()?;
        if self.has_crashed(&stored) {
            // It may have ended in an orderly way since the first read.
            stored = self.read()?;
        }
        if self.has_crashed(&stored) {
            stored.state.stop(LoopStatus::Interrupted, "its process ended unexpectedly".into());
        }
        Ok(stored)
    }

    pub fn load_record(&self) -> Result<Option<LoopRecord>> {
        let record = record::store(&self.root).load()?;
        Ok((record.project == self.root).then_some(record))
    }

    /// Whether the state says that the loop runs, and it does not.
    pub fn has_crashed(&self, stored: &StoredLoop) -> bool {
        stored.state.status == LoopStatus::Running && stored.process().is_none() && !self.is_locked()
    }

    /// The checklist of a stored loop. One that only the project's state file names has to be an ordinary file of
    /// the project.
    pub fn checklist_of(&self, stored: &StoredLoop) -> Result<PathBuf> {
        if let Some(record) = &stored.record {
            return Ok(record.file.clone());
        }
        let named = self.root.join(&stored.state.file);
        let file = named.canonicalize().unwrap_or(named);
        let is_ordinary = |inside: &Path| {
            let is_hidden = inside.file_name().is_none_or(|name| name.as_encoded_bytes().starts_with(b"."));
            !is_hidden && inside.iter().all(|part| part != ".git" && part != "..")
        };
        ensure!(
            file.strip_prefix(&self.root).is_ok_and(is_ordinary),
            "{STATE_FILE} names a checklist that is hidden or outside the project; if you trust that state, give \
             the file's name yourself, and otherwise use --fresh"
        );
        Ok(file)
    }

    /// Saves a loop that has stopped. The flags of a complete one are forgotten, so that a state file which claims
    /// otherwise cannot bring them back.
    pub fn save_stopped(&self, state: &LoopState, mut record: LoopRecord) -> Result<()> {
        record.process = None;
        record.claude = None;
        if state.status == LoopStatus::Completed {
            record.flags = LoopOptions::default();
        }
        // The state comes first, because one that says `running` with no process looks like a crash.
        let saved = self.save_state(state);
        saved.and(self.save_record(&record))
    }

    pub fn save_state(&self, state: &LoopState) -> Result<()> {
        let save = || Store::new(self.state_path(), STATE_VERSION).save(state);
        // A round's `git clean` can remove the folder in the middle of a write. The second try makes it again.
        save().or_else(|_| save())
    }

    pub fn save_record(&self, record: &LoopRecord) -> Result<()> {
        record::store(&self.root).save(record)
    }

    /// Keeps a round's `git add -A` from committing the state. An ignore file of the user's own is left as it is.
    pub fn hide_state_from_git(&self) {
        if self.keeps_its_own_state() {
            let folder = self.root.join(".claude");
            let file = fs::create_dir_all(&folder).and_then(|()| File::create_new(folder.join(".gitignore")));
            let _ = file.and_then(|mut file| file.write_all(b"/ralph-state.json*\n/.gitignore\n"));
        }
    }

    /// Keeps other loops out until the file is dropped. The lock is on the folder itself, because a round's
    /// `git clean` would remove a lock file.
    pub fn lock(&self) -> Result<File> {
        let folder =
            File::open(&self.root).with_context(|| format!("cannot open {}", self.root.display()))?;
        let is_taken = || matches!(folder.try_lock(), Err(TryLockError::WouldBlock));
        // `is_locked` holds the lock for an instant, so one refusal proves nothing.
        let stays_taken = (0..5).all(|_| {
            let is_taken = is_taken();
            if is_taken {
                thread::sleep(Duration::from_millis(10));
            }
            is_taken
        });
        // Where a folder cannot be locked, as on NFS, the record still tells.
        let process = self.load_record().ok().flatten().and_then(|record| record.process);
        if stays_taken || process.is_some_and(Process::is_alive) {
            bail!(
                "a loop is already running in {}; `claude-sessions ralph cancel` stops it",
                short_path(&self.root)
            );
        }
        Ok(folder)
    }

    /// Whether a loop runs here, perhaps one that another user or a container started.
    fn is_locked(&self) -> bool {
        File::open(&self.root)
            .is_ok_and(|folder| matches!(folder.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    fn read(&self) -> Result<StoredLoop> {
        let mut path = self.state_path();
        if !path.exists() {
            path = self.root.join(STATE_FILE);
        }
        if let Ok(file) = path.symlink_metadata() {
            let name = short_path(&path);
            ensure!(file.is_file(), "{name} is not a regular file; remove it");
            ensure!(file.len() <= MAX_STATE_BYTES, "{name} is over 16 MiB; remove it");
        }
        Ok(StoredLoop { state: Store::new(path, STATE_VERSION).load()?, record: self.load_record()? })
    }

    fn state_path(&self) -> PathBuf {
        if self.keeps_its_own_state() {
            self.root.join(STATE_FILE)
        } else {
            record::store(&self.root).path().with_extension("state")
        }
    }

    /// Not if `.claude` is a link that leads out of the project, through which nothing may be written.
    fn keeps_its_own_state(&self) -> bool {
        let folder = self.root.join(".claude");
        !folder.is_symlink() || folder.canonicalize().is_ok_and(|real| real.starts_with(&self.root))
    }
}
