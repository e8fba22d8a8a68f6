//! What a Claude Code process says of itself, in its status file and its environment.

use std::collections::HashMap;

use serde::de::DeserializeOwned;

use super::{Kind, OPTIONS};
use crate::agent::claude::status_file::StatusFile;
use crate::system::process;

pub fn kind(file: &StatusFile) -> Kind {
    match (&file.job_id, file.kind.as_deref(), file.entrypoint.as_deref()) {
        (Some(job), Some("bg"), _) => Kind::Background { job: job.clone() },
        (.., Some(entrypoint)) if entrypoint.starts_with("sdk") => Kind::Print,
        _ => Kind::Interactive,
    }
}

/// Those of the named variables that a process was started with.
pub fn variables(pid: u32, names: &[&'static str]) -> HashMap<&'static str, String> {
    let all = process::environment(pid);
    let pairs = all.iter().filter_map(|pair| pair.split_once('='));
    pairs.filter_map(|(name, value)| Some((*names.iter().find(|it| **it == name)?, value.into()))).collect()
}

/// The flags that we started a Claude with.
pub fn options<T: DeserializeOwned>(pid: u32) -> Option<T> {
    serde_json::from_str(variables(pid, &[OPTIONS]).get(OPTIONS)?).ok()
}
