//! The one line that we add to tmux.conf. Taking it out gives back the file byte for byte.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result};

use super::Account;
use crate::system::replace_file;
use crate::text::short_path;
use crate::tmux::{Script, format};

const ADDED: &str = " # added by claude-status setup";
/// In place of [`ADDED`], where the file itself is ours.
const CREATED: &str = " # file created by claude-status setup";

pub fn add_line(binary: &Path, account: &mut Account) -> Result<()> {
    let command = command(binary)?;
    let (path, old, mark) = match files().into_iter().next() {
        Some((path, text)) => (path, text, ADDED),
        None => (crate::system::home().join(".tmux.conf"), Vec::new(), CREATED),
    };
    let is_there = lines(&old).any(|line| line.starts_with(command.as_bytes()));
    if is_there || users_own_line().is_some() {
        return Ok(());
    }
    let new = with_line(&without_line(&old), &(command.clone() + mark));
    write(&path, &new)
        .with_context(|| format!("cannot change {}; add `{command}` to it yourself", path.display()))?;
    account.change(format!("Added to {}: {command}", short_path(&path)));
    Ok(())
}

pub fn remove_line(account: &mut Account) -> Result<()> {
    for (path, old) in files() {
        let new = without_line(&old);
        if new.is_empty() && has_mark(&old, CREATED) && !path.is_symlink() {
            super::uninstall::delete(&path, account)?;
        } else if new != old {
            write(&path, &new).with_context(|| format!("cannot take our line out of {}", path.display()))?;
            account.change(format!("Removed our line from {}", short_path(&path)));
        }
    }
    Ok(())
}

pub fn has_a_line() -> bool {
    users_own_line().is_some() || files().iter().any(|(_, text)| lines(text).any(is_ours))
}

/// A line that loads us and that we did not write, such as TPM's, and its file.
pub fn users_own_line() -> Option<(PathBuf, String)> {
    files().into_iter().find_map(|(path, text)| {
        let line = lines(&text)
            .filter(|line| !is_ours(line))
            .map(String::from_utf8_lossy)
            .find(|it| loads_us(it))?;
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
        files.extend(read(path.with_extension("conf.local")).filter(|_| is_framework));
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
    let words: Vec<&str> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
    let words: Vec<&str> = words.iter().map(|word| word.trim_matches(['\'', '"'])).collect();
    let name = |word: &str| word.rsplit('/').next().unwrap_or_default().split('#').next().map(str::to_owned);
    words.iter().any(|word| word.ends_with("/claude-status.tmux"))
        || words.windows(2).any(|pair| match pair {
            ["@plugin", source] => {
                matches!(name(source).as_deref(), Some("claude-status" | "claude-status.git"))
            }
            [program, "load"] => program.ends_with("claude-status"),
            _ => false,
        })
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
    if head.is_empty() || head.ends_with(b"\n") {
        [head, line.as_bytes(), line_break(text), tail].concat()
    } else {
        // A file with no final line break keeps none, which is how its old end is known again.
        [head, line_break(text), line.as_bytes()].concat()
    }
}

fn without_line(text: &[u8]) -> Vec<u8> {
    let kept = lines(text).filter(|line| !is_ours(line)).collect::<Vec<_>>().concat();
    let was_unended = lines(text).last().is_some_and(|last| is_ours(last) && !last.ends_with(b"\n"));
    kept.strip_suffix(line_break(text)).filter(|_| was_unended).unwrap_or(&kept).to_vec()
}

/// Through any link, so that a symlinked dotfile stays one.
fn write(path: &Path, text: &[u8]) -> io::Result<()> {
    if !path.exists() && !path.is_symlink() {
        return replace_file(path, text, fs::Permissions::from_mode(0o644));
    }
    // Fails for a file that is there but unreadable, and so was taken for missing.
    let permissions = fs::File::open(path)?.metadata()?.permissions();
    if permissions.readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    replace_file(&path.canonicalize()?, text, permissions)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn taking_the_line_out_gives_back_any_file() {
        let pieces: [&[u8]; 7] =
            [b"set -g mouse on", b"\n", b"\r\n", b"# EOF", b"\xef\xbb\xbf", b"\xff", b" "];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..5_000 {
            let text: Vec<u8> =
                (0..random.usize(..8)).flat_map(|_| pieces[random.usize(..7)]).copied().collect();
            let line = format!("run-shell 'claude-status load'{ADDED}");
            let added = with_line(&text, &line);
            assert_eq!(lines(&added).filter(|it| it.trim_ascii_end() == line.as_bytes()).count(), 1);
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
            ("bind n run 'claude-status next' # claude-status load", false),
        ] {
            assert_eq!(loads_us(line), expected, "{line}");
        }
    }
}
