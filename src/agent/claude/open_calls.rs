//! Finding the tool calls that have no result yet, from the end of a transcript.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::Path;

use super::history::{Block, LineRole, LineType, read_backwards};

/// What `describe` makes of each open call, oldest first. Only the model's last message can have any, so the file
/// is read back no further than that.
pub(super) fn open_calls<Call>(transcript: &Path, describe: impl Fn(&Block) -> Vec<Call>) -> Vec<Call> {
    let mut answered = HashSet::new();
    let mut last_message = None;
    let mut calls = Vec::new();
    let _ = read_backwards(transcript, |line| {
        let Some(record) = line.parse(&[LineType::User, LineType::Assistant]) else {
            return ControlFlow::Continue(());
        };
        match record.role() {
            LineRole::ToolResult => {
                answered.extend(record.message.blocks().iter().map(|it| it.tool_use_id.text().into_owned()));
            }
            LineRole::Reply => {
                let message = record.message.id.text().into_owned();
                if *last_message.get_or_insert_with(|| message.clone()) != message {
                    return ControlFlow::Break(());
                }
                let open = record.message.tool_calls().filter(|call| !answered.contains(&*call.id.text()));
                calls.splice(..0, open.flat_map(&describe));
            }
            LineRole::Prompt | LineRole::Interrupt => return ControlFlow::Break(()),
            _ => {}
        }
        ControlFlow::Continue(())
    });
    calls
}
