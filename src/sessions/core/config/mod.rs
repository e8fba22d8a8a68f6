//! The optional configuration file, and the folders in which we keep things.

mod store;

pub use store::{Store, lock, open_lock};

use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, Result, anyhow};
use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::de::DeTable;

use crate::system::xdg_dir;

const TABLES: [&str; 8] = ["accounts", "new", "pool", "picker", "monitor", "activity", "layouts", "ralph"];

pub fn path() -> PathBuf {
    xdg_dir("XDG_CONFIG_HOME", ".config").join("config.toml")
}

/// For what must survive a reboot.
pub fn state_dir() -> PathBuf {
    xdg_dir("XDG_STATE_HOME", ".local/state")
}

/// One top-level table of the file, or its default. Give `T` `#[serde(default, deny_unknown_fields)]`.
///
/// Flags beat the environment, which beats the file: declare the flag as an `Option` with clap's
/// `env`, then take `flag.or(section.key)`.
pub fn section<T: DeserializeOwned + Default>(table: &str) -> Result<T> {
    debug_assert!(TABLES.contains(&table));
    let path = path();
    let text = match fs::read_to_string(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(T::default()),
        text => text.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let mistake = |offset: usize, message: &str| {
        let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        anyhow!("{}, line {line}: {message}", path.display())
    };
    let from_toml =
        |error: toml::de::Error| mistake(error.span().map_or(0, |span| span.start), error.message());

    let mut tables = DeTable::parse(&text).map_err(from_toml)?.into_inner();
    if let Some(unknown) = tables.keys().find(|name| !TABLES.contains(&name.get_ref().as_ref())) {
        let message = format!("unknown table `{}`, expected one of {}", unknown.get_ref(), TABLES.join(", "));
        return Err(mistake(unknown.span().start, &message));
    }
    match tables.remove(table) {
        Some(value) => T::deserialize(value.into_deserializer()).map_err(from_toml),
        None => Ok(T::default()),
    }
}
