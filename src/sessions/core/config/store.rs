//! A JSON file that carries a version, is replaced atomically and survives two writers.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io;
use std::marker::PhantomData;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::system::{replace_file, replace_file_unsynced};

/// `T` is a struct. Its fields are stored beside a `version` key, so it must not deny unknown ones.
pub struct Store<T> {
    path: PathBuf,
    version: u32,
    value: PhantomData<fn() -> T>,
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u32,
    #[serde(flatten)]
    value: &'a T,
}

impl<T: Serialize + DeserializeOwned + Default> Store<T> {
    pub fn new(path: impl Into<PathBuf>, version: u32) -> Self {
        Store { path: path.into(), version, value: PhantomData }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The default if there is no file. One that is damaged or of another version is an error.
    pub fn load(&self) -> Result<T> {
        let name = self.path.display();
        let bytes = match fs::read(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(T::default()),
            bytes => bytes.with_context(|| format!("cannot read {name}"))?,
        };
        let damaged = || format!("{name} is damaged; repair or remove it");
        let Header { version } = serde_json::from_slice(&bytes).with_context(damaged)?;
        ensure!(
            version == self.version,
            "{name} has version {version}, not {}; upgrade, or remove it",
            self.version
        );
        serde_json::from_slice(&bytes).with_context(damaged)
    }

    /// Loads, changes and saves under a lock, so that no other writer's change is lost.
    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> Result<R> {
        let mut name = self.path.clone().into_os_string();
        name.push(".lock");
        let _lock = lock(name.as_ref())?;
        let mut value = self.load()?;
        let before = self.encode(&value)?;
        let result = change(&mut value);
        let after = self.encode(&value)?;
        if after != before {
            self.write(&after, replace_file)?;
        }
        Ok(result)
    }

    /// Replaces the file, whatever it holds, unless that is this value already. The caller keeps other writers out.
    pub fn save(&self, value: &T) -> Result<()> {
        let bytes = self.encode(value)?;
        let is_same_size =
            self.path.metadata().is_ok_and(|file| file.is_file() && file.len() == bytes.len() as u64);
        if is_same_size && fs::read(&self.path).is_ok_and(|stored| stored == bytes) {
            return Ok(());
        }
        self.write(&bytes, replace_file)
    }

    /// Replaces the file with no lock and no wait for the disk, for data of which any writer's version will do.
    pub fn overwrite(&self, value: &T) -> Result<()> {
        self.write(&self.encode(value)?, replace_file_unsynced)
    }

    fn encode(&self, value: &T) -> Result<Vec<u8>> {
        let mut bytes = serde_json::to_vec(&Versioned { version: self.version, value })?;
        bytes.push(b'\n');
        Ok(bytes)
    }

    fn write(&self, bytes: &[u8], replace: fn(&Path, &[u8], Permissions) -> io::Result<()>) -> Result<()> {
        let written = create_parent(&self.path)
            .and_then(|()| replace(&self.path, bytes, Permissions::from_mode(0o600)));
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// Waits for the lock, which lasts until the file is dropped.
pub fn lock(path: &Path) -> Result<File> {
    open_lock(path)
        .and_then(|file| file.lock().map(|()| file))
        .with_context(|| format!("cannot lock {}", path.display()))
}

/// Opens a lock's file, creating it and its folder, without locking it.
pub fn open_lock(path: &Path) -> io::Result<File> {
    create_parent(path)?;
    File::options().append(true).create(true).open(path)
}

fn create_parent(path: &Path) -> io::Result<()> {
    let dir = path.parent().unwrap_or(Path::new("."));
    DirBuilder::new().recursive(true).mode(0o700).create(dir)
}
