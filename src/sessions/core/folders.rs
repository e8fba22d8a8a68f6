//! The folders that sessions run in.

use std::env;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::text;

pub fn folder_name(folder: &str) -> &str {
    folder.rsplit('/').next().filter(|name| !name.is_empty()).unwrap_or(folder)
}

pub fn real_folder(folder: &Path) -> Result<String> {
    let name = text::one_line(&text::short_path(folder));
    let real = folder.canonicalize().with_context(|| format!("cannot use the folder {name}"))?;
    ensure!(real.is_dir(), "{name} is not a folder");
    real.into_os_string().into_string().ok().with_context(|| format!("the path of {name} is not UTF-8"))
}

/// The root of the git work tree around a folder whose links are resolved.
pub fn repository(folder: &Path) -> Option<&Path> {
    // If the home folder is a repository of dotfiles, every folder in it would otherwise be one project.
    let home = env::home_dir().and_then(|home| home.canonicalize().ok());
    let mut parents = folder.ancestors().take_while(|parent| Some(*parent) != home.as_deref());
    // Some sandboxes leave an empty `.git` folder behind, which git does not take for a repository either.
    parents.find(|parent| parent.join(".git/HEAD").exists() || parent.join(".git").is_file())
}

/// The root of the git work tree around a folder, or else the folder itself.
pub fn checkout(folder: &Path) -> &Path {
    if folder.is_absolute() { repository(folder).unwrap_or(folder) } else { folder }
}
