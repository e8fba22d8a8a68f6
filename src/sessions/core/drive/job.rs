//! A job: one prompt, and all that Claude does about it until it comes to rest.
//!
//! Its id is that of the prompt's line in the transcript, so nothing has to be stored.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::outcome::Outcome;
use super::progress::Progress;
use super::transcript::{Transcript, TranscriptLine};
use crate::agent::claude::history::{ConversationEvent, EventKind, LineRole};
use crate::state::{Ending, Millis};

pub struct Job {
    pub id: String,
    transcript: Transcript,
    unread: Vec<TranscriptLine>,
    /// The time of its latest line.
    latest: Millis,
    /// Claude's text since its last tool call. Until it has written some, the text before that call.
    answer: Vec<String>,
    /// Whether Claude's next text starts a new answer.
    is_answer_old: bool,
    /// Whether Claude has been told something since it last wrote.
    is_reply_due: bool,
    /// The ids of the tool calls that have no result.
    open_calls: HashSet<Option<String>>,
    end: Option<End>,
    /// Later work has begun, so the session's progress no longer speaks of this job.
    is_past: bool,
}

#[derive(PartialEq)]
enum End {
    Finished,
    Failed(String),
    Interrupted,
    CommandRan,
}

impl Job {
    /// The first of the lines is the prompt.
    pub(super) fn new(transcript: Transcript, lines: Vec<TranscriptLine>) -> Self {
        Self {
            id: lines[0].id.clone(),
            latest: lines[0].time,
            transcript,
            unread: lines,
            answer: Vec::new(),
            is_answer_old: false,
            is_reply_due: false,
            open_calls: HashSet::new(),
            end: None,
            is_past: false,
        }
    }

    /// The job whose id starts so, or else the last one.
    pub fn find(transcript: &Path, id: Option<&str>) -> Result<Option<Self>> {
        Ok(Transcript::at_job(transcript, id)?.map(|(transcript, start)| Self::new(transcript, vec![start])))
    }

    pub fn transcript(&self) -> &Path {
        self.transcript.path()
    }

    /// The first half of catching up. Read the progress after this, so that it knows of every turn that was read.
    pub fn read(&mut self) -> Result<()> {
        self.unread.extend(self.transcript.read()?);
        Ok(())
    }

    /// Takes in what was read, and returns the job's new events. A closed conversation has no progress.
    pub fn advance(&mut self, progress: Option<&Progress>) -> Vec<ConversationEvent> {
        let mut events = Vec::new();
        for mut line in std::mem::take(&mut self.unread) {
            self.is_past |= line.id != self.id && self.is_later_work(&line, progress.and_then(|it| it.began));
            if !self.is_past {
                self.take(&line);
                events.append(&mut line.events);
            }
        }
        events
    }

    /// `None` while it goes on, or while the transcript has yet to tell of its end.
    pub fn outcome(&self, progress: &Progress) -> Option<Outcome> {
        // The lines of one turn are not always written in order, so the reply may be yet to come.
        let lacks_reply = self.end == Some(End::Finished) && self.is_reply_due;
        let has_ended = self.end.is_some() && !lacks_reply && Some(self.latest) >= progress.ended;
        let is_end_known = match progress.ending {
            _ if has_ended || self.end == Some(End::CommandRan) => true,
            Some(Ending::Failed(_)) => matches!(self.end, Some(End::Failed(_))),
            // Before the first word of a reply, an interrupt leaves no line.
            Some(Ending::Interrupted) if progress.is_at_rest && self.is_current(progress) => {
                return Some(Outcome::Interrupted);
            }
            _ => false,
        };
        (self.is_past || progress.is_at_rest && is_end_known).then(|| self.outcome_so_far())
    }

    /// For when nothing more will be written. The turn's end may stand before the prompt, where we do not read.
    pub fn final_outcome(&mut self, ending: Option<&Ending>) -> Outcome {
        if ending == Some(&Ending::Finished) && !self.is_reply_due {
            self.end.get_or_insert(End::Finished);
        }
        self.outcome_so_far()
    }

    fn outcome_so_far(&self) -> Outcome {
        match &self.end {
            Some(End::Failed(error)) => Outcome::ApiError(error.clone()),
            Some(End::Finished | End::CommandRan) if self.open_calls.is_empty() => {
                Outcome::Answered(self.answer.join("\n\n").trim_end().into())
            }
            _ => Outcome::Interrupted,
        }
    }

    /// Whether the session's latest work began no later than this job's latest line.
    pub(super) fn is_current(&self, progress: &Progress) -> bool {
        self.end.is_none() || progress.began.is_some_and(|began| began <= self.latest)
    }

    /// A turn that follows with no rest between is part of the job, as a late `steer` is.
    fn is_later_work(&self, line: &TranscriptLine, began: Option<Millis>) -> bool {
        let starts_a_turn = match line.role {
            LineRole::Prompt => true,
            LineRole::Command | LineRole::Wakeup => self.end.is_some(),
            _ => false,
        };
        starts_a_turn && began.is_none_or(|began| began > self.latest)
    }

    fn take(&mut self, line: &TranscriptLine) {
        match line.role {
            LineRole::Other | LineRole::Compaction => return,
            // A command such as `/rename` leaves a note for the model, which starts no turn.
            LineRole::Wakeup if self.end == Some(End::CommandRan) => {}
            LineRole::Prompt | LineRole::AgentReport | LineRole::Wakeup => {
                self.end = None;
                self.is_reply_due = true;
                // A remark on a background task's report adds to the answer.
                self.is_answer_old |= line.role == LineRole::Prompt;
            }
            // The user's own `/status`, say, is no part of the job.
            LineRole::Command => {}
            LineRole::CommandOutput if self.answer.is_empty() && self.open_calls.is_empty() => {
                self.end.get_or_insert(End::CommandRan);
            }
            LineRole::CommandOutput => {}
            LineRole::Reply => self.take_reply(line),
            LineRole::ToolResult | LineRole::Objection => {
                self.open_calls.retain(|call| line.events.iter().all(|event| event.tool_use_id != *call));
                self.is_answer_old = true;
                self.is_reply_due = true;
            }
            LineRole::ApiError => {
                self.end = Some(End::Failed(line.events.iter().map(|it| &*it.text).collect()))
            }
            LineRole::Interrupt => self.end = Some(End::Interrupted),
            LineRole::TurnEnd => drop(self.end.get_or_insert(End::Finished)),
        }
        self.latest = self.latest.max(line.time);
    }

    fn take_reply(&mut self, line: &TranscriptLine) {
        if line.time >= self.latest {
            self.end = None;
        }
        for event in &line.events {
            if event.kind == EventKind::Tool {
                self.open_calls.insert(event.tool_use_id.clone());
            } else if event.kind == EventKind::Reply {
                if std::mem::take(&mut self.is_answer_old) {
                    self.answer.clear();
                }
                self.answer.push(event.text.clone());
                self.is_reply_due = false;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn block(kind: &str, block: Value) -> Value {
        json!({ "type": kind, "message": { "content": [block] } })
    }

    fn text(kind: &str, text: &str) -> Value {
        block(kind, json!({ "type": "text", "text": text }))
    }

    fn turn_end() -> Value {
        json!({ "type": "system", "subtype": "turn_duration" })
    }

    fn answer(lines: &[Value]) -> String {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, lines.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
        let mut job = Job::find(file.path(), None).unwrap().unwrap();
        job.read().unwrap();
        job.advance(None);
        job.final_outcome(Some(&Ending::Finished)).to_string()
    }

    #[test]
    fn the_answer_is_every_text_block_after_the_last_tool() {
        let lines = [
            text("user", "Go."),
            text("assistant", "Looking."),
            block("assistant", json!({ "type": "tool_use", "id": "1", "name": "Read" })),
            block("user", json!({ "type": "tool_result", "tool_use_id": "1" })),
            text("assistant", "One."),
            block("assistant", json!({ "type": "thinking", "thinking": "Hm." })),
            text("assistant", "Two."),
            turn_end(),
            text("user", "<task-notification><summary>Agent x finished</summary></task-notification>"),
            text("assistant", "Three."),
            turn_end(),
        ];
        assert_eq!(answer(&lines), "One.\n\nTwo.\n\nThree.");
    }

    #[test]
    fn a_finished_turn_is_answered_even_if_its_end_was_written_first() {
        assert_eq!(answer(&[turn_end(), text("user", "Go."), text("assistant", "One.")]), "One.");
    }
}
