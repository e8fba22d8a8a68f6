//! The conversations that Claude Code has stored, in every account.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use once_cell::unsync::OnceCell;

use super::session::short_id;
use super::{accounts, moves};
use crate::agent::claude::history::{self, Summary};
use crate::text;

/// The folders that hold transcripts, one for each folder that a session was started in.
pub fn folders() -> Result<Vec<PathBuf>> {
    Ok(accounts::projects_dirs()?.iter().flat_map(|projects| history::project_dirs_in(projects)).collect())
}

pub fn transcripts() -> Result<Vec<PathBuf>> {
    Ok(folders()?.iter().flat_map(|folder| history::transcripts_in(folder)).collect())
}

/// Those of the transcripts that can be read, newest first. `cwd` follows a project that was renamed.
pub fn read(transcripts: &[PathBuf]) -> Vec<Summary> {
    let mut summaries = history::summaries(transcripts);
    moves::follow(&mut summaries);
    summaries
}

/// Every conversation that has a prompt, live or closed, newest first.
pub fn all() -> Result<Vec<Summary>> {
    let mut all = without_copies(read(&transcripts()?));
    all.retain(|summary| summary.has_prompt);
    Ok(all)
}

/// A conversation by its id, its name, or the start of its id, in that order. Several are an error that lists them.
pub fn find(name: &str) -> Result<Option<Summary>> {
    find_with(name, &OnceCell::new())
}

/// Like [`find`], for many names. `all` keeps every conversation, once one of the names has needed them read.
pub fn find_with(name: &str, all: &OnceCell<Vec<Summary>>) -> Result<Option<Summary>> {
    let transcripts = if all.get().is_some() { Vec::new() } else { transcripts()? };
    // Looking for a name reads every transcript, and a name as long as a short id will not be an id's start by chance.
    let has_id = |path: &&PathBuf| {
        let id = history::session_id(path);
        id == name || (name.len() >= short_id(&id).len() && id.starts_with(name))
    };
    let mut found = read(&transcripts.iter().filter(has_id).cloned().collect::<Vec<_>>());
    if found.is_empty() && !name.is_empty() {
        let all = all.get_or_init(|| without_copies(read(&transcripts)));
        found.extend(all.iter().filter(|summary| summary.name.as_deref() == Some(name)).cloned());
        if found.is_empty() {
            found.extend(all.iter().filter(|summary| summary.id.starts_with(name)).cloned());
        }
    }
    let mut found = without_copies(found);
    if found.len() > 1 {
        let now = (crate::system::now() / 1000) as i64;
        let row = |summary: &Summary| {
            let age = text::age(now.saturating_sub(summary.modified).max(0) as u64);
            let id = if summary.id.starts_with(name) { &summary.id } else { short_id(&summary.id) };
            vec![id.to_owned(), age, text::fit(&summary.title, 36)]
        };
        let rows = text::columns(&found.iter().map(row).collect::<Vec<_>>());
        bail!("{name:?} could be {} conversations; name one by its id:\n  {}", rows.len(), rows.join("\n  "));
    }
    Ok(found.pop())
}

/// Whether some conversation has this name. `all` is as for [`find_with`].
pub fn is_name(name: &str, all: &OnceCell<Vec<Summary>>) -> bool {
    let all = all.get_or_try_init(|| transcripts().map(|transcripts| without_copies(read(&transcripts))));
    all.is_ok_and(|all| all.iter().any(|summary| summary.name.as_deref() == Some(name)))
}

/// Keeps the first of each id. A project that was moved can leave the same conversation in two folders.
pub fn without_copies(mut summaries: Vec<Summary>) -> Vec<Summary> {
    let mut seen = HashSet::new();
    summaries.retain(|summary| seen.insert(summary.id.clone()));
    summaries
}
