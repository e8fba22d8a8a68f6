//! One transcript reduced to sums. A digest holds no text from the conversation, and is kept after the file is gone.

use std::collections::{BTreeMap, HashSet};
use std::fs::Metadata;
use std::io;
use std::ops::AddAssign;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use crate::agent::claude::history::{self, CountedMessage, Messages, Reader, Spend, Tokens};
use crate::sessions::core::project::Project;

/// Every time zone is a whole number of quarter hours from UTC, so sums by quarter hour suit any of them.
const SLOT_SECONDS: i64 = 15 * 60;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(from = "[u64; 9]", into = "[u64; 9]")]
pub struct Counts {
    pub prompts: u64,
    pub replies: u64,
    pub tool_calls: u64,
    pub spend: Spend,
}

/// What was done with one model in one quarter hour.
#[derive(Clone, Serialize, Deserialize)]
pub struct Slot {
    /// Its start, in Unix seconds.
    pub time: i64,
    /// Empty for prompts.
    pub model: String,
    pub counts: Counts,
}

/// A message that is kept out of the sums, because another transcript holds it too.
#[derive(Clone, Serialize, Deserialize)]
pub struct SharedMessage {
    pub key: u64,
    /// One for each model that it used.
    pub slots: Vec<Slot>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Digest {
    /// The transcript's path from Claude Code's `projects` folder.
    pub name: String,
    /// The file's size and time of change when it was read.
    stamp: (u64, i64, i64),
    /// Stands for the price list that its costs come from.
    prices: u64,
    /// When the file was created, in Unix milliseconds. It tells a conversation from its forks.
    pub created: u64,
    /// The conversation's id. A subagent has its parent's.
    pub session: String,
    /// The folder in which it was started.
    pub cwd: String,
    /// The root of that folder's project when it was read.
    pub project: String,
    pub sums: Vec<Slot>,
    /// The keys of the messages that went into `sums`.
    pub summed: Vec<u64>,
    pub apart: Vec<SharedMessage>,
    /// How many lines were too long to read.
    pub skipped_lines: u64,
}

impl Digest {
    /// The messages whose keys are in `shared` are kept out of the sums.
    pub fn read(name: String, path: &Path, file: &Metadata, shared: &HashSet<u64>) -> io::Result<Digest> {
        let mut messages = Messages::default();
        let mut cwd = String::new();
        let mut session = history::session_id(path);
        let mut reader = Reader::new(path);
        reader.read(|line| {
            if let Some(record) = messages.add_line(line)
                && cwd.is_empty()
            {
                cwd = record.cwd.text().into();
                if history::is_subagent(path) {
                    session = record.session_id.text().into();
                }
            }
        })?;

        let mut sums: BTreeMap<(i64, &str), Counts> = BTreeMap::new();
        let mut summed = Vec::with_capacity(messages.all().len());
        let mut apart = Vec::new();
        let mut time = file.mtime();
        for message in messages.all() {
            time = message.time.unwrap_or(time);
            let start = time - time.rem_euclid(SLOT_SECONDS);
            if shared.contains(&message.key) {
                let slot =
                    |(model, counts): (&str, Counts)| Slot { time: start, model: model.into(), counts };
                apart.push(SharedMessage {
                    key: message.key,
                    slots: counts_by_model(message).map(slot).collect(),
                });
            } else {
                summed.push(message.key);
                for (model, counts) in counts_by_model(message) {
                    *sums.entry((start, model)).or_default() += counts;
                }
            }
        }
        let cwd = folder_or_its_name(&cwd, project_folder(&name));
        let project = if cwd.is_absolute() { Project::of(&cwd).root().into() } else { cwd.clone() };
        let created =
            file.created().or_else(|_| file.modified())?.duration_since(UNIX_EPOCH).unwrap_or_default();
        Ok(Digest {
            name,
            stamp: stamp(file),
            prices: history::prices_hash(),
            created: created.as_millis() as u64,
            session,
            cwd: cwd.to_string_lossy().into(),
            project: project.to_string_lossy().into(),
            sums: sums
                .into_iter()
                .map(|((time, model), counts)| Slot { time, model: model.into(), counts })
                .collect(),
            summed,
            apart,
            skipped_lines: reader.skipped_lines(),
        })
    }

    pub fn is_up_to_date(&self, file: &Metadata) -> bool {
        self.stamp == stamp(file) && self.prices == history::prices_hash()
    }

    pub fn project_folder(&self) -> &str {
        project_folder(&self.name)
    }

    pub fn file_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }

    pub fn apart_keys(&self) -> impl Iterator<Item = u64> {
        self.apart.iter().map(|message| message.key)
    }

    pub fn holds_all_of(&self, other: &Digest) -> bool {
        let keys: HashSet<u64> = self.keys().collect();
        other.keys().all(|key| keys.contains(&key))
    }

    fn keys(&self) -> impl Iterator<Item = u64> {
        self.summed.iter().copied().chain(self.apart_keys())
    }
}

fn stamp(file: &Metadata) -> (u64, i64, i64) {
    (file.len(), file.ctime(), file.ctime_nsec())
}

fn project_folder(name: &str) -> &str {
    name.split('/').next().unwrap_or_default()
}

/// If the lines name no folder, Claude Code's name for the project stands in.
fn folder_or_its_name(cwd: &str, project_folder: &str) -> PathBuf {
    let named = if cwd.is_empty() { project_folder } else { cwd };
    history::starting_folder(cwd.as_ref(), project_folder.as_ref()).unwrap_or_else(|| named.into())
}

/// The message itself counts under its own model. An advisor's model gets only its spend.
fn counts_by_model(message: &CountedMessage) -> impl Iterator<Item = (&str, Counts)> {
    let own = match message.calls.first() {
        Some(call) => (
            call.model.as_str(),
            Counts { prompts: 0, replies: 1, tool_calls: message.tool_calls, spend: call.spend },
        ),
        None => ("", Counts { prompts: 1, ..Counts::default() }),
    };
    let further = message.calls.iter().skip(1);
    [own]
        .into_iter()
        .chain(further.map(|call| (call.model.as_str(), Counts { spend: call.spend, ..Counts::default() })))
}

impl SharedMessage {
    pub fn counts(&self) -> Counts {
        let mut total = Counts::default();
        self.slots.iter().for_each(|slot| total += slot.counts);
        total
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
