//! The one line that we add to tmux.conf. Taking it out gives back the file byte for byte.

use std::env;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::changes::Changes;
use super::user_file;
use crate::text::short_path;
use crate::tmux::{Script, format};

const ADDED: &str = " # added by claude-status setup";
/// In place of [`ADDED`], where the file itself is ours.
const CREATED: &str = " # file created by claude-status setup";

pub fn add_line(binary: &Path, changes: &mut Changes) -> Result<()> {
    let command = command(binary)?;
    let existing = files().into_iter().next();
    let is_there = existing.as_ref().is_some_and(|(_, text)| has_command(text, &command));
    if is_there || users_own_line().is_some() {
        return Ok(());
    }
    let (path, written) = match existing {
        Some((path, old)) => {
            let written =
                user_file::edit(&path, &old, &with_line(&without_line(&old), &(command.clone() + ADDED)));
            (path, written)
        }
        None => {
            let path = crate::system::home().join(".tmux.conf");
            // Fails for a file that exists but could not be read.
            let written = File::create_new(&path).and_then(|mut file| writeln!(file, "{command}{CREATED}"));
            (path, written)
        }
    };
    written.with_context(|| format!("cannot change {}; add `{command}` to it yourself", path.display()))?;
    changes.add(format!("Added to {}: {command}", short_path(&path)));
    Ok(())
}

pub fn remove_line(changes: &mut Changes) -> Result<()> {
    for (path, old) in files() {
        let new = without_line(&old);
        let is_linked = path.is_symlink() || path.metadata()?.nlink() > 1;
        if new.is_empty() && has_mark(&old, CREATED) && !is_linked {
            changes.delete(&path)?;
        } else if new != old && user_file::is_read_only(&path) {
            changes.note(format!(
                "{} is read-only. Take out the line that runs claude-status",
                short_path(&path)
            ));
        } else if new != old {
            user_file::edit(&path, &old, &new)
                .with_context(|| format!("cannot take our line out of {}", path.display()))?;
            changes.add(format!("Removed our line from {}", short_path(&path)));
        }
    }
    Ok(())
}

pub fn loads_plugin() -> bool {
    users_own_line().is_some() || files().iter().any(|(_, text)| lines(text).any(is_ours))
}

/// A line that loads us and that we did not write, such as TPM's, and its file.
pub fn users_own_line() -> Option<(PathBuf, String)> {
    find_users_line(loads_us)
}

/// A line that loads the plugin whose repository has this name, and its file.
pub fn line_naming(repository: &str) -> Option<(PathBuf, String)> {
    find_users_line(|line| words(line).iter().any(|word| names_repository(word, repository)))
}

fn find_users_line(is_wanted: impl Fn(&str) -> bool) -> Option<(PathBuf, String)> {
    files().into_iter().find_map(|(path, text)| {
        let mut own = lines(&text).filter(|line| !is_ours(line)).map(String::from_utf8_lossy);
        let line = own.find(|line| is_wanted(line))?;
        Some((path, line.trim().to_owned()))
    })
}

/// The files that tmux reads at its start, with their contents.
fn files() -> Vec<(PathBuf, Vec<u8>)> {
    let home = crate::system::home();
    let xdg = env::var_os("XDG_CONFIG_HOME").map(|folder| Path::new(&folder).join("tmux/tmux.conf"));
    let mut usual: Vec<PathBuf> =
        [Some(home.join(".tmux.conf")), xdg, Some(home.join(".config/tmux/tmux.conf"))]
            .into_iter()
            .flatten()
            .filter(|path| path.is_absolute())
            .collect();
    usual.dedup();
    let read = |path: PathBuf| Some((path.clone(), fs::read(path).ok()?));
    let mut files = Vec::new();
    for (path, text) in usual.into_iter().filter_map(read) {
        // Oh my tmux owns the main file, and reads the user's settings from this one.
        let is_framework = String::from_utf8_lossy(&text).contains("TMUX_CONF_LOCAL");
        if is_framework {
            files.extend(read(path.with_extension("conf.local")));
        }
        files.push((path, text));
    }
    files
}

fn command(binary: &Path) -> Result<String> {
    // With `~`, which also suits a dotfile that several machines share.
    let short = short_path(binary);
    if short.chars().all(|character| character.is_ascii_alphanumeric() || "~/._-".contains(character)) {
        return Ok(format!("run-shell '{short} load'"));
    }
    let shell_command = format!("{} load", shlex::try_quote(&binary.to_string_lossy())?);
    Ok(format!("run-shell{}", Script::of([format::literal(&shell_command)])))
}

fn loads_us(line: &str) -> bool {
    let words = words(line);
    // The shell plugin's entry point has the same name as ours.
    let is_entry_point =
        |word: &&str| word.ends_with("/claude-status.tmux") && !names_repository(word, "tmux-claude-status");
    words.iter().any(is_entry_point)
        || words.windows(2).any(|pair| match pair {
            ["@plugin", source] => {
                names_repository(source.rsplit('/').next().unwrap_or_default(), "claude-status")
            }
            [program, "load"] => program.ends_with("claude-status"),
            _ => false,
        })
}

/// Whether a part of a path or URL is this repository, perhaps followed by `.git` or `#branch`.
fn names_repository(path: &str, name: &str) -> bool {
    path.split(['/', '#']).any(|part| part.strip_suffix(".git").unwrap_or(part) == name)
}

/// The words before any comment, without their quotes.
fn words(line: &str) -> Vec<&str> {
    let words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
    words.map(|word| word.trim_matches(['\'', '"'])).collect()
}

/// Whether a line starts with the command, and is not the continuation of the line before it.
fn has_command(text: &[u8], command: &str) -> bool {
    let previous_lines = [&[][..]].into_iter().chain(lines(text));
    lines(text)
        .zip(previous_lines)
        .any(|(line, previous)| line.starts_with(command.as_bytes()) && !continues(previous))
}

/// tmux joins a line that ends in a backslash to the next one.
fn continues(line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(b"\\")
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

fn is_ours(line: &[u8]) -> bool {
    has_mark(line, ADDED) || has_mark(line, CREATED)
}

fn has_mark(line: &[u8], mark: &str) -> bool {
    line.trim_ascii_end().ends_with(mark.as_bytes())
}

fn line_break(text: &[u8]) -> &'static [u8] {
    if lines(text).next().is_some_and(|line| line.ends_with(b"\r\n")) { b"\r\n" } else { b"\n" }
}

fn with_line(text: &[u8], line: &str) -> Vec<u8> {
    // In Oh my tmux, what follows this mark is shell code.
    let head = lines(text).take_while(|line| line.trim_ascii_end() != b"# EOF");
    let (head, tail) = text.split_at(head.map(<[u8]>::len).sum());
    let mut added = Vec::new();
    if lines(head).last().is_some_and(continues) {
        // A line with only a comment ends the user's command, which would otherwise swallow ours.
        added.extend([ADDED.as_bytes(), line_break(text)].concat());
    }
    added.extend(line.as_bytes());
    if head.is_empty() || head.ends_with(b"\n") {
        [head, &added, line_break(text), tail].concat()
    } else {
        // A file with no final line break gets none, by which `without_line` knows to remove the one that we add.
        [head, line_break(text), &added].concat()
    }
}

fn without_line(text: &[u8]) -> Vec<u8> {
    let kept = lines(text).filter(|line| !is_ours(line)).collect::<Vec<_>>().concat();
    let we_added_a_break = lines(text).last().is_some_and(|last| is_ours(last) && !last.ends_with(b"\n"));
    match kept.strip_suffix(line_break(text)) {
        Some(original) if we_added_a_break => original.to_vec(),
        _ => kept,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn taking_the_line_out_gives_back_any_file() {
        let pieces: [&[u8]; 8] =
            [b"set -g mouse on", b"\n", b"\r\n", b"# EOF", b"\xef\xbb\xbf", b"\xff", b" ", b"\\"];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..5_000 {
            let text: Vec<u8> =
                (0..random.usize(..8)).flat_map(|_| pieces[random.usize(..pieces.len())]).copied().collect();
            let line = format!("run-shell 'claude-status load'{ADDED}");
            let added = with_line(&text, &line);
            assert_eq!(lines(&added).filter(|it| it.trim_ascii_end() == line.as_bytes()).count(), 1);
            assert!(has_command(&added, &line));
            assert_eq!(without_line(&added), text, "{:?}", String::from_utf8_lossy(&added));
        }
    }

    #[test]
    fn only_a_line_that_loads_us_counts() {
        for (line, expected) in [
            ("set -g @plugin 'someone/claude-status'\r\n", true),
            ("set -g @plugin \"git@host:someone/claude-status.git#v1\"", true),
            ("run-shell 'claude-status load'", true),
            ("run '\"/my tools/claude-status\" load'", true),
            ("run ~/src/claude-status/claude-status.tmux", true),
            ("# set -g @plugin 'someone/claude-status'", false),
            ("set -g @plugin 'someone/tmux-claude-status'", false),
            ("run ~/src/tmux-claude-status/claude-status.tmux", false),
            ("bind n run 'claude-status next' # claude-status load", false),
        ] {
            assert_eq!(loads_us(line), expected, "{line}");
        }
    }
}
