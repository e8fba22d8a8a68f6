//! Asks git about a working tree without ever taking a lock in it.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use serde::Serialize;

/// How many folders that git does not list are watched. An untracked one may hold a whole `node_modules`.
const MAX_UNTRACKED_FOLDERS: usize = 1000;

#[derive(Default, Serialize)]
pub struct GitStatus {
    /// `None` when HEAD is detached.
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub head: Option<String>,
    pub upstream: Option<String>,
    pub ahead: Option<u64>,
    pub behind: Option<u64>,
    pub stashes: Vec<String>,
    pub files: Vec<Change>,
    pub commits: Vec<Commit>,
}

#[derive(Default, Serialize)]
pub struct Change {
    pub path: String,
    pub renamed_from: Option<String>,
    /// As in `git status --short`: the index, then the working tree.
    pub status: String,
    pub is_conflict: bool,
    /// Lines, against HEAD. Binary and untracked files have none.
    pub added: Option<u64>,
    pub removed: Option<u64>,
}

#[derive(Serialize)]
pub struct Commit {
    pub hash: String,
    pub time: i64,
    pub author: String,
    pub subject: String,
}

pub struct Repository {
    pub root: PathBuf,
    /// This worktree's git folder, and the one that all worktrees share.
    git_dirs: [PathBuf; 2],
}

impl Repository {
    /// `None` if the folder is in no repository.
    pub fn around(folder: &Path) -> Result<Option<Repository>> {
        if !folder.is_dir() {
            return Ok(None);
        }
        let found = match git(folder, &["rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir"]) {
            Err(error) if error.to_string().contains("not a git repository") => return Ok(None),
            found => found?,
        };
        let paths: Vec<PathBuf> = found.lines().map(|path| folder.join(path)).collect();
        Ok(<[PathBuf; 3]>::try_from(paths)
            .ok()
            .map(|[root, own, common]| Repository { root, git_dirs: [own, common] }))
    }

    pub fn status(&self, commits: usize) -> Result<GitStatus> {
        let mut status = parse_status(&self.git(&["status", "--porcelain=v2", "--branch", "-z"])?);
        if status.head.is_some() {
            let format = "--format=%h%n%ct%n%an%n%s";
            let log =
                self.git(&["log", "--no-show-signature", "-z", format, &format!("-{commits}"), "--"])?;
            status.commits = log.split('\0').filter_map(parse_commit).collect();
            status.stashes =
                self.git(&["stash", "list", "--format=%gs"])?.lines().map(str::to_owned).collect();
        }
        if status.files.iter().any(|file| file.status != "??") {
            let base = status
                .head
                .clone()
                .map_or_else(|| self.git(&["hash-object", "-t", "tree", "/dev/null"]), Ok)?;
            // Plumbing, because `git diff` rewrites the index even when told to take no optional locks.
            let numbers = self.git(&["diff-index", "--numstat", "-z", "-M", base.trim(), "--"])?;
            let numbers = parse_numstat(&numbers);
            for file in &mut status.files {
                (file.added, file.removed) = numbers.get(file.path.as_str()).copied().unwrap_or_default();
            }
        }
        Ok(status)
    }

    /// The folders in which a change can alter the status. Ignored ones, such as `target`, are not among them.
    pub fn folders(&self) -> Vec<PathBuf> {
        let listed =
            self.git(&["ls-files", "-z", "--cached", "--others", "--directory", "--exclude-standard"]);
        let [own, common] = &self.git_dirs;
        let mut folders = BTreeSet::from([self.root.clone(), own.clone(), common.clone()]);
        let mut unlisted = VecDeque::from(["refs", "reftable", "logs/refs"].map(|name| common.join(name)));
        for name in listed.as_deref().unwrap_or_default().split_terminator('\0') {
            let path = self.root.join(name);
            for parent in path.ancestors().skip(1) {
                if !folders.insert(parent.into()) {
                    break;
                }
            }
            unlisted.extend(name.ends_with('/').then_some(path));
        }
        for _ in 0..MAX_UNTRACKED_FOLDERS {
            let Some(folder) = unlisted.pop_front() else { break };
            let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
            unlisted.extend(
                entries
                    .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
                    .map(|entry| entry.path()),
            );
            folders.insert(folder);
        }
        folders.into_iter().collect()
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        git(&self.root, arguments)
    }
}

fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).args(["-c", "core.fsmonitor="]).args(arguments);
    command.env("GIT_OPTIONAL_LOCKS", "0").env("LC_ALL", "C");
    let output = command.output().context("cannot run git; is it installed?")?;
    if !output.status.success() {
        bail!("git {}: {}", arguments[0], String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn parse_status(text: &str) -> GitStatus {
    let mut status = GitStatus::default();
    let mut entries = text.split('\0');
    while let Some((kind, rest)) = entries.next().and_then(|entry| entry.split_once(' ')) {
        let fields_before_path = match (kind, rest.split_once(' ')) {
            ("#", Some((key, value))) => {
                status.set_header(key, value);
                continue;
            }
            ("?", _) => 0,
            ("1", _) => 7,
            ("2", _) => 8,
            ("u", _) => 9,
            _ => continue,
        };
        status.files.push(Change {
            path: rest.splitn(fields_before_path + 1, ' ').last().unwrap_or_default().into(),
            renamed_from: if kind == "2" { entries.next().map(str::to_owned) } else { None },
            status: if kind == "?" {
                "??".into()
            } else {
                rest.get(..2).unwrap_or_default().replace('.', " ")
            },
            is_conflict: kind == "u",
            ..Change::default()
        });
    }
    status
}

impl GitStatus {
    fn set_header(&mut self, key: &str, value: &str) {
        let unless = |placeholder| (value != placeholder).then(|| value.to_owned());
        let number = |sign| value.split(' ').find_map(|part| part.strip_prefix(sign)?.parse().ok());
        match key {
            "branch.oid" => self.head = unless("(initial)"),
            "branch.head" => self.branch = unless("(detached)"),
            "branch.upstream" => self.upstream = Some(value.into()),
            "branch.ab" => {
                self.ahead = number('+');
                self.behind = number('-');
            }
            _ => {}
        }
    }
}

fn parse_numstat(text: &str) -> HashMap<&str, (Option<u64>, Option<u64>)> {
    let mut numbers = HashMap::new();
    let mut entries = text.split('\0');
    while let Some(entry) = entries.next() {
        if let [added, removed, path] = entry.splitn(3, '\t').collect::<Vec<_>>()[..] {
            // A rename's two paths follow as entries of their own.
            let path = if path.is_empty() { entries.nth(1).unwrap_or_default() } else { path };
            numbers.insert(path, (added.parse().ok(), removed.parse().ok()));
        }
    }
    numbers
}

fn parse_commit(entry: &str) -> Option<Commit> {
    let mut fields = entry.splitn(4, '\n');
    let hash = fields.next()?.into();
    let time = fields.next()?.parse().ok()?;
    Some(Commit { hash, time, author: fields.next()?.into(), subject: fields.next()?.into() })
}
