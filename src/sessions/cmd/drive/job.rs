//! A job: one prompt, and all that Claude does about it until it comes to rest.
//!
//! Its id is that of the prompt's line in the transcript, so nothing has to be stored.

use anyhow::Result;

use super::outcome::Outcome;
use super::target::Target;
use super::transcript::{Entry, Role, Transcript};
use crate::agent::claude::history::{Event, EventKind};
use crate::badge::Record;
use crate::state::{Ending, Millis, Session};

pub struct Job {
    pub id: String,
    transcript: Transcript,
    unread: Vec<Entry>,
    /// The time of its latest line.
    latest: Millis,
    /// The text since the last tool result or prompt, or else the text before that.
    answer: Vec<String>,
    is_answer_old: bool,
    open_calls: Vec<Call>,
    end: Option<End>,
    /// Later work has begun, so the record no longer speaks of this job.
    is_past: bool,
}

struct Call {
    event: Event,
    question: String,
}

#[derive(PartialEq)]
enum End {
    Finished,
    Failed(String),
    Interrupted,
    CommandRan,
}

impl Job {
    /// The first of the entries is the prompt.
    pub fn new(transcript: Transcript, entries: Vec<Entry>) -> Self {
        Self {
            id: entries[0].id.clone(),
            latest: entries[0].time,
            transcript,
            unread: entries,
            answer: Vec::new(),
            is_answer_old: false,
            open_calls: Vec::new(),
            end: None,
            is_past: false,
        }
    }

    /// Catches up with the transcript. The record is read after it, and so knows of every turn in it.
    pub fn update(&mut self, target: &mut Target) -> Result<(Record, Vec<Event>)> {
        target.watch(self.transcript.path());
        self.unread.extend(self.transcript.read()?);
        let record = target.record()?;
        let mut events = Vec::new();
        for mut entry in std::mem::take(&mut self.unread) {
            self.is_past |= entry.id != self.id && self.is_later_work(&entry, &record.session);
            if !self.is_past {
                self.take(&entry);
                events.append(&mut entry.events);
            }
        }
        Ok((record, events))
    }

    /// `None` while it goes on, or the transcript has yet to tell of its end.
    pub fn outcome(&self, session: &Session) -> Option<Outcome> {
        // The lines of one turn are not always written in order, so the answer may be yet to come.
        let lacks_answer = self.end == Some(End::Finished) && self.is_answer_old;
        let has_ended = self.end.is_some() && !lacks_answer && Some(self.latest) >= session.moments().ended;
        let is_told = match session.ending() {
            _ if has_ended || self.end == Some(End::CommandRan) => true,
            Some(Ending::Failed(_)) => matches!(self.end, Some(End::Failed(_))),
            // Before the first word of a reply, an interrupt leaves no line.
            Some(Ending::Interrupted) if session.is_at_rest() && self.is_current(session) => {
                return Some(Outcome::Interrupted);
            }
            _ => false,
        };
        (self.is_past || (session.is_at_rest() && is_told)).then(|| self.outcome_so_far())
    }

    /// When the transcript has had its time. The turn's end may stand before the prompt, where we do not read.
    pub fn last_outcome(&mut self, session: &Session) -> Outcome {
        if session.ending() == Some(&Ending::Finished) && !self.is_answer_old {
            self.end.get_or_insert(End::Finished);
        }
        self.outcome_so_far()
    }

    fn outcome_so_far(&self) -> Outcome {
        match &self.end {
            Some(End::Failed(error)) => Outcome::ApiError { error: error.clone() },
            Some(End::Finished | End::CommandRan) if self.open_calls.is_empty() => {
                Outcome::Answered { answer: self.answer.join("\n\n").trim_end().into() }
            }
            _ => Outcome::Interrupted,
        }
    }

    /// Whether the session's latest work began no later than this job's latest line.
    pub fn is_current(&self, session: &Session) -> bool {
        let is_silent = self.end.is_none();
        is_silent || session.moments().began.is_some_and(|began| began <= self.latest)
    }

    pub fn has_open_call(&self) -> bool {
        !self.open_calls.is_empty()
    }

    /// What the oldest unanswered call of this tool asks for.
    pub fn question(&self, tool: &str) -> Option<String> {
        let call = self.open_calls.iter().find(|call| call.event.tool.as_deref() == Some(tool))?;
        Some(if call.question.is_empty() { &call.event.text } else { &call.question }.clone())
    }

    /// A turn that follows with no rest between is part of the job, as a late `steer` is.
    fn is_later_work(&self, entry: &Entry, session: &Session) -> bool {
        let starts_a_turn = match entry.role {
            Role::Prompt => true,
            Role::Command | Role::Wakeup => self.end.is_some(),
            _ => false,
        };
        starts_a_turn && session.moments().began.is_none_or(|began| began > self.latest)
    }

    fn take(&mut self, entry: &Entry) {
        match entry.role {
            Role::Other => return,
            Role::Prompt | Role::AgentReport | Role::Wakeup => {
                (self.end, self.is_answer_old) = (None, true);
            }
            // The user's own `/status`, say, is no part of the job.
            Role::Command => {}
            Role::CommandOutput if self.answer.is_empty() && self.open_calls.is_empty() => {
                self.end.get_or_insert(End::CommandRan);
            }
            Role::CommandOutput => {}
            Role::Reply => self.take_reply(entry),
            Role::ToolResult => {
                let is_answered =
                    |call: &Call| entry.events.iter().any(|it| it.tool_use_id == call.event.tool_use_id);
                self.open_calls.retain(|call| !is_answered(call));
                self.is_answer_old = true;
            }
            Role::Objection => self.is_answer_old = true,
            Role::ApiError => self.end = Some(End::Failed(entry.text.clone())),
            Role::Interrupt => self.end = Some(End::Interrupted),
            Role::TurnEnd => drop(self.end.get_or_insert(End::Finished)),
        }
        self.latest = self.latest.max(entry.time);
    }

    fn take_reply(&mut self, entry: &Entry) {
        self.end.take_if(|_| entry.time >= self.latest);
        for event in &entry.events {
            if event.kind == EventKind::Tool {
                self.open_calls.push(Call { event: event.clone(), question: entry.text.clone() });
            } else if event.kind == EventKind::Reply {
                if std::mem::take(&mut self.is_answer_old) {
                    self.answer.clear();
                }
                self.answer.push(event.text.clone());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_answer_is_every_text_block_after_the_last_tool() {
        let line = |kind: &str, block| json!({ "type": kind, "message": { "content": [block] } }).to_string();
        let text = |kind, text: &str| line(kind, json!({ "type": "text", "text": text }));
        let lines = [
            text("user", "Go."),
            text("assistant", "Looking."),
            line("assistant", json!({ "type": "tool_use", "id": "1", "name": "Read" })),
            line("user", json!({ "type": "tool_result", "tool_use_id": "1" })),
            text("assistant", "One."),
            line("assistant", json!({ "type": "thinking", "thinking": "Hm." })),
            text("assistant", "Two."),
            json!({ "type": "system", "subtype": "turn_duration" }).to_string(),
        ];
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, lines.join("\n")).unwrap();
        let mut transcript = Transcript::from_start(file.path().into());
        let entries = transcript.read().unwrap();
        let mut job = Job::new(transcript, entries);
        std::mem::take(&mut job.unread).iter().for_each(|entry| job.take(entry));
        assert_eq!(job.outcome_so_far().to_string(), "One.\n\nTwo.");
    }

    #[test]
    fn a_finished_turn_is_answered_even_if_its_end_was_written_first() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let lines = [
            json!({ "type": "system", "subtype": "turn_duration" }),
            json!({ "type": "user", "uuid": "1", "message": { "content": "Go." } }),
            json!({ "type": "assistant", "message": { "content": [{ "type": "text", "text": "One." }] } }),
        ];
        std::fs::write(&file, lines.map(|line| format!("{line}\n")).concat()).unwrap();
        let (mut transcript, prompt) = Transcript::from_last_start(file.path().into(), "").unwrap().unwrap();
        let entries: Vec<Entry> = [prompt].into_iter().chain(transcript.read().unwrap()).collect();
        let mut job = Job::new(transcript, entries);
        std::mem::take(&mut job.unread).iter().for_each(|entry| job.take(entry));
        let mut session = Session::default();
        session.apply(crate::state::Event::Stopped { turn: None, background: Default::default() }, 0);
        assert_eq!(job.last_outcome(&session).to_string(), "One.");
    }
}
