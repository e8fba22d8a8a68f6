//! One transcript boiled down to the sums that are worth caching.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::io;
use std::ops::AddAssign;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::agent::claude::history::{self, Messages, Reader, Spend, Tokens, stable_hash};

/// Every time zone is a whole number of quarter hours from UTC, so these sums suit any of them.
const SLOT_SECONDS: i64 = 15 * 60;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(from = "[u64; 9]", into = "[u64; 9]")]
pub struct Counts {
    pub prompts: u64,
    pub replies: u64,
    pub tool_calls: u64,
    pub spend: Spend,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    /// The start of its quarter hour, in Unix seconds.
    pub time: i64,
    /// Empty for prompts.
    pub model: String,
    pub counts: Counts,
}

/// Tells whether a file has changed.
pub type Stamp = (u64, i64, i64);

pub fn stamp(file: &Metadata) -> Stamp {
    (file.len(), file.ctime(), file.ctime_nsec())
}

/// Half of a message's key: enough to find the few messages that may be in two files.
pub type Fingerprint = u32;

pub fn fingerprint(key: u64) -> Fingerprint {
    (key ^ (key >> 32)) as Fingerprint
}

#[derive(Serialize, Deserialize)]
pub struct Digest {
    pub stamp: Stamp,
    pub session: u64,
    pub project: String,
    pub sums: Vec<Entry>,
    /// The messages that went into `sums`.
    pub summed: Vec<Fingerprint>,
    /// The messages kept out of `sums`, by key, because another file may hold them too.
    pub apart: Vec<(u64, Entry)>,
}

impl Digest {
    pub fn read(
        path: &Path,
        file: &Metadata,
        project_dir: &Path,
        is_shared: impl Fn(Fingerprint) -> bool,
    ) -> io::Result<Digest> {
        let mut all = Messages::default();
        let (mut cwd, mut parent_session) = (String::new(), String::new());
        Reader::new(path).read(|line| {
            if let Some(record) = all.add_line(line)
                && cwd.is_empty()
            {
                cwd = record.cwd.text().into();
                parent_session = record.session_id.text().into();
            }
        })?;
        let messages = all.all().iter().map(|message| {
            let time = message.time.unwrap_or(file.mtime());
            let model = message.calls.first().map(|call| call.model.clone());
            let counts = Counts {
                prompts: model.is_none().into(),
                replies: model.is_some().into(),
                tool_calls: message.tool_calls,
                spend: message.spend(),
            };
            let time = time - time.rem_euclid(SLOT_SECONDS);
            (message.key, Entry { time, model: model.unwrap_or_default(), counts })
        });

        let mut sums: BTreeMap<(i64, String), Counts> = BTreeMap::new();
        let (mut summed, mut apart) = (Vec::new(), Vec::new());
        for (key, entry) in messages {
            if is_shared(fingerprint(key)) {
                apart.push((key, entry));
            } else {
                summed.push(fingerprint(key));
                *sums.entry((entry.time, entry.model)).or_default() += entry.counts;
            }
        }
        let session = if history::is_subagent(path) { parent_session } else { history::session_id(path) };
        let project = match history::project_root(cwd.as_ref(), project_dir) {
            Some(root) => root.to_string_lossy().into(),
            None if cwd.is_empty() => project_dir.file_name().unwrap_or_default().to_string_lossy().into(),
            None => cwd,
        };
        let sums = sums.into_iter().map(|((time, model), counts)| Entry { time, model, counts }).collect();
        Ok(Digest { stamp: stamp(file), session: stable_hash(&session), project, sums, summed, apart })
    }
}

impl Counts {
    pub fn messages(&self) -> u64 {
        self.prompts + self.replies
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        self.prompts += other.prompts;
        self.replies += other.replies;
        self.tool_calls += other.tool_calls;
        self.spend += other.spend;
    }
}

impl From<Counts> for [u64; 9] {
    fn from(Counts { prompts, replies, tool_calls, spend }: Counts) -> Self {
        let Spend { tokens, nanodollars, unpriced_tokens } = spend;
        let Tokens {
            input_tokens: input,
            output_tokens: output,
            cache_read_input_tokens: read,
            cache_creation_input_tokens: written,
        } = tokens;
        [prompts, replies, tool_calls, input, output, read, written, nanodollars, unpriced_tokens]
    }
}

impl From<[u64; 9]> for Counts {
    fn from(numbers: [u64; 9]) -> Self {
        let [prompts, replies, tool_calls, input, output, read, written, nanodollars, unpriced_tokens] =
            numbers;
        let tokens = Tokens {
            input_tokens: input,
            output_tokens: output,
            cache_read_input_tokens: read,
            cache_creation_input_tokens: written,
        };
        Counts { prompts, replies, tool_calls, spend: Spend { tokens, nanodollars, unpriced_tokens } }
    }
}
