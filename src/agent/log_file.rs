//! Follows a file to which an agent appends a JSON object on each line.

use std::path::PathBuf;

use memchr::memmem;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::claude::history::Reader;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LogFile {
    pub path: PathBuf,
    /// Where the next line starts.
    offset: u64,
}

impl LogFile {
    /// Passes over what the file holds now. It need not exist yet.
    pub fn at_end(path: PathBuf) -> Self {
        Self { offset: Reader::at_end(&path).map_or(0, |reader| reader.offset()), path }
    }

    /// Starts this many bytes before the end. A line that is cut in two there is no JSON, and is passed over.
    pub fn near_end(path: PathBuf, bytes: u64) -> Self {
        Self { offset: path.metadata().map_or(0, |file| file.len().saturating_sub(bytes)), path }
    }

    /// Gives the new lines that hold one of `words`. Most lines are long and of no interest, and are not parsed.
    pub fn read(&mut self, words: &[&str], mut each: impl FnMut(&Value)) {
        let Ok(length) = self.path.metadata().map(|file| file.len()) else { return };
        if length < self.offset {
            // The agent has written it anew, with nothing that we have not seen.
            *self = Self::at_end(self.path.clone());
        }
        let mut reader = Reader::at(&self.path, self.offset);
        let _ = reader.read(|line| {
            if words.iter().any(|word| memmem::find(line.bytes, word.as_bytes()).is_some())
                && let Ok(json) = serde_json::from_str(&String::from_utf8_lossy(line.bytes))
            {
                each(&json);
            }
        });
        self.offset = reader.offset();
    }
}
