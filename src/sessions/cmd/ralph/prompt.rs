//! What Claude is asked in a round.

use std::path::Path;

use super::check::FailedCheck;
use crate::sessions::core::ralph::{Checklist, LoopOptions};

/// What the round is for, in a few words.
pub fn task<'a>(checklist: &'a Checklist, failed_check: Option<&FailedCheck>) -> &'a str {
    match (failed_check, checklist.next()) {
        (Some(_), _) => "make the check pass",
        (None, Some(item)) => &item.text,
        (None, None) => "the next step",
    }
}

pub fn text(
    file: &Path,
    checklist: &Checklist,
    failed_check: Option<&FailedCheck>,
    options: &LoopOptions,
) -> String {
    let file = file.display();
    let mut paragraphs = vec![
        // The first line becomes the conversation's title in the lists.
        format!("Ralph: {}", task(checklist, failed_check)),
        "You are one round of an unattended loop. No one can answer questions, and each round starts with no \
         memory but the files. Background commands are ended when you stop, so wait for those that you need."
            .into(),
    ];
    paragraphs.push(match (failed_check, checklist.next()) {
        (Some(FailedCheck { command, status, output }), _) => format!(
            "The work in {file} was said to be done, but the check `{command}` fails ({status}). Find the cause \
             and fix it, without weakening the check. Its output ends:\n\n{output}"
        ),
        (None, Some(item)) => format!(
            "Do the first unticked task in {file}, on line {}, and only that one; where it has subtasks, do the \
             first of those. Check your work, then tick its box in that file: `[x]`. Never tick or remove a task \
             that is not done.",
            item.line
        ),
        (None, None) => format!("Take the next step towards the goal in {file}, and check your work."),
    });
    paragraphs
        .push("Add a short note to that file if the next round needs to know something. Then stop.".into());
    if let Some(promise) = options.promise() {
        paragraphs.push(format!(
            "If all the work is finished and verified, end your last message with <promise>{promise}</promise> on a \
             line of its own. That stops the loop, so never write it otherwise, not even to say that it does not \
             apply."
        ));
    }
    paragraphs.push(format!("The file now reads:\n\n{}", checklist.text));
    paragraphs.join("\n\n")
}
