//! What `setup` and `uninstall` tell the user.

use std::fmt::Display;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};

use crate::text::{one_line, short_path};

/// Prints each change as it is made, so that the user knows of it even if a later step fails.
#[derive(Default)]
pub struct Changes {
    count: usize,
}

impl Changes {
    pub fn add(&mut self, what: impl Display) {
        self.count += 1;
        self.note(what);
    }

    /// Prints a line that is not about a change.
    pub fn note(&self, what: impl Display) {
        // A reader that has gone away is no reason to stop half way.
        let _ = writeln!(io::stdout(), "{}", one_line(&what.to_string()));
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Deletes a file, a link or a folder, if it exists.
    pub fn delete(&mut self, path: &Path) -> Result<()> {
        let is_folder = path.is_dir() && !path.is_symlink();
        match if is_folder { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
            Ok(()) => self.add(format!("Removed {}", short_path(path))),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            failed => failed.with_context(|| format!("cannot remove {}", path.display()))?,
        }
        Ok(())
    }
}
