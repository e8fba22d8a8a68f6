//! What a session wants of the user, read from the end of its transcript.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::history::{Block, LineRole, LineType, describe_input, read_backwards};
use super::open_calls::open_calls;
use crate::state::{Badge, Dialog};

/// How far back to look, in bytes.
const REACH: u64 = 4 << 20;

/// The command or question of the dialog, the error, or the answer's first line.
pub fn read(transcript: &Path, state: Badge, dialog: Option<&Dialog>) -> Option<String> {
    let text = match state {
        Badge::Question | Badge::Plan => {
            let subagent = dialog?.subagent.as_deref().map(|id| subagent_transcript(transcript, id));
            open_call(subagent.as_deref().unwrap_or(transcript), dialog?.tool.as_deref()?)
        }
        Badge::Done => last_text(transcript, LineRole::Reply),
        Badge::Error => last_text(transcript, LineRole::ApiError),
        Badge::Running | Badge::Shells | Badge::Loop => None,
    }?;
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let first = lines.next()?;
    // Part of a command must not pass for the whole of it.
    let is_cut = state == Badge::Question && lines.next().is_some();
    let first = if state == Badge::Question { first } else { first.trim_start_matches(['#', ' ']) };
    Some(if is_cut { format!("{first} …") } else { first.to_owned() })
}

pub(super) fn subagent_transcript(transcript: &Path, subagent: &str) -> PathBuf {
    transcript.with_extension("").join(format!("subagents/agent-{subagent}.jsonl"))
}

/// The oldest call of this tool in the latest reply that has no result yet.
fn open_call(transcript: &Path, tool: &str) -> Option<String> {
    let describe =
        |call: &Block| Vec::from_iter((call.name.text() == tool).then(|| describe_input(call.input)));
    open_calls(transcript, describe).into_iter().next()
}

/// The text of the latest turn's last line that has this role.
fn last_text(transcript: &Path, role: LineRole) -> Option<String> {
    let mut found = None;
    let search = read_backwards(transcript, |line| {
        let Some(record) = line.parse(&[LineType::User, LineType::Assistant]) else {
            return go_on(line.from_end);
        };
        let text = record.message.text();
        if record.role() == role && !text.trim().is_empty() {
            found = Some(text.into_owned());
        }
        let is_earlier =
            matches!(record.role(), LineRole::Prompt | LineRole::ToolResult | LineRole::AgentReport);
        if found.is_some() || is_earlier { ControlFlow::Break(()) } else { go_on(line.from_end) }
    });
    search.ok().and(found)
}

fn go_on(from_end: u64) -> ControlFlow<()> {
    if from_end < REACH { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}
