//! The conversations that the user has put away. Only their ids are kept; no transcript is touched.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::sessions::core::config::{self, Store};

#[derive(Default, Serialize, Deserialize)]
struct Archive {
    ids: BTreeSet<String>,
}

pub fn ids() -> Result<BTreeSet<String>> {
    Ok(store().load()?.ids)
}

pub fn set(id: &str, is_archived: bool) -> Result<()> {
    set_all([id], is_archived)
}

pub fn set_all<'a>(changed: impl IntoIterator<Item = &'a str>, is_archived: bool) -> Result<()> {
    store().update(|Archive { ids }| {
        for id in changed {
            if is_archived {
                ids.insert(id.into());
            } else {
                ids.remove(id);
            }
        }
    })
}

pub fn path() -> PathBuf {
    config::state_dir().join("archive.json")
}

fn store() -> Store<Archive> {
    Store::new(path(), 1)
}
