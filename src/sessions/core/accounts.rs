//! The Claude Code accounts whose sessions are shown together. Each has a config folder of its own.

use std::collections::{BTreeMap, HashSet};
use std::env;
use std::ffi::OsStr;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use once_cell::sync::Lazy;

use super::config;
use crate::agent::claude::{self, history};
use crate::system;

pub struct Account {
    /// Its key in `[accounts]`. The account in use is shown even if it is not listed there, and then has no name.
    pub name: Option<String>,
    pub config_dir: PathBuf,
}

static ACCOUNTS: Lazy<Result<Vec<Account>>> = Lazy::new(load);

/// The account in use, followed by the others that the config file lists.
pub fn all() -> Result<&'static [Account]> {
    ACCOUNTS.as_deref().map_err(|error| anyhow!("{error:#}"))
}

/// The config folder of each account. While the config file has a mistake, only that of the account in use.
pub fn config_dirs() -> Vec<PathBuf> {
    match all() {
        Ok(accounts) => accounts.iter().map(|account| account.config_dir.clone()).collect(),
        Err(_) => vec![claude::config_dir()],
    }
}

/// The folder of transcripts of each account. Accounts that share one through a link have it listed once.
pub fn projects_dirs() -> Result<Vec<PathBuf>> {
    let mut seen = HashSet::new();
    let folders = all()?.iter().map(|account| history::projects_dir_in(&account.config_dir));
    Ok(folders.filter(|folder| seen.insert(resolved(folder))).collect())
}

/// The account that holds a transcript.
pub fn of(transcript: &Path) -> Option<&'static Account> {
    let holds = |account: &&Account| transcript.starts_with(history::projects_dir_in(&account.config_dir));
    all().ok()?.iter().find(holds)
}

/// If the transcript belongs to another account, replaces this process with `claude-sessions ARGUMENTS` in that
/// account, so that its settings, plugins and login all apply. Returns only if it does not, or on failure.
pub fn switch_to_owner(transcript: &Path, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<()> {
    let Some(account) = of(transcript).filter(|account| account.config_dir != claude::config_dir()) else {
        return Ok(());
    };
    let mut command = Command::new(env::current_exe()?);
    claude::use_config_dir(command.args(arguments), &account.config_dir);
    Err(command.exec()).context("cannot switch to the conversation's account")
}

fn load() -> Result<Vec<Account>> {
    let mut accounts = vec![Account { name: None, config_dir: claude::config_dir() }];
    for (name, folder) in config::section::<BTreeMap<String, PathBuf>>("accounts")? {
        let config_dir = folder.strip_prefix("~").map_or(folder.clone(), |rest| system::home().join(rest));
        let file = config::path();
        ensure!(
            config_dir.is_absolute(),
            "{}: the folder of the account {name:?} must start with / or ~/",
            file.display()
        );
        match accounts.iter_mut().find(|known| resolved(&known.config_dir) == resolved(&config_dir)) {
            Some(known) => _ = known.name.get_or_insert(name),
            None => accounts.push(Account { name: Some(name), config_dir }),
        }
    }
    Ok(accounts)
}

fn resolved(folder: &Path) -> PathBuf {
    folder.canonicalize().unwrap_or_else(|_| folder.into())
}
