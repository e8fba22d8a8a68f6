//! Finding out what a blocked session asks. The screen has the choices, and the transcript has the words in full.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::deadline::Deadline;
use super::open_dialog::{OpenDialog, dialog_id};
use super::progress::Progress;
use super::question::Question;
use crate::agent::claude::calls::{Request, open_requests};
use crate::agent::claude::history;
use crate::agent::claude::screen::{Dialog, DialogKind, InputBox};
use crate::sessions::core::session::Session;
use crate::system;

/// How long after a dialog has opened its call may still be missing from the transcript.
const CALL_DELAY: Duration = Duration::from_secs(3);
/// A hook tells of a dialog up to this long before it is drawn.
const DRAW_DELAY: Duration = Duration::from_millis(400);
const RETRY_INTERVAL: Duration = Duration::from_millis(20);
const TMUX_TIMEOUT: Duration = Duration::from_secs(5);

/// What the session asks, if it is blocked. For a dialog that has only just opened, this waits for the transcript.
pub fn question(session: &Session) -> Option<Question> {
    if !session.state.is_blocked() {
        return None;
    } else if session.interactive_pane().is_err() {
        return from_transcript(session, dialog_id(session, &session.since.to_string()));
    }
    let drawn_by = Instant::now() + time_left(session.since, DRAW_DELAY);
    loop {
        match read(session, Deadline::after(Some(TMUX_TIMEOUT))).ok()? {
            None if Instant::now() < drawn_by => thread::sleep(RETRY_INTERVAL),
            question => return question,
        }
    }
}

/// Whatever dialog is open, including one that the user opened.
pub(super) fn read(session: &Session, deadline: Deadline) -> Result<Option<Question>> {
    let Some(open) = OpenDialog::find(session, deadline)? else { return Ok(None) };
    let Some(dialog) = &open.dialog else {
        // Claude Code keeps a dialog back while there is a draft in the box.
        let is_hidden = InputBox::find(&open.screen.styled).is_some();
        let hidden = if is_hidden { from_transcript(session, open.id.clone()) } else { None };
        return Ok(hidden.or_else(|| Some(Question { id: open.id, ..Question::of_panel(&open.screen) })));
    };
    let mut question = Question {
        tool: Progress::read(session).and_then(|progress| progress.asking_tool),
        choices: dialog.labels(),
        takes_text: dialog.takes_text(),
        takes_several: !dialog.checks().is_empty(),
        details: dialog.body.join("\n"),
        text_choice: dialog.text_choice().map(|index| index + 1),
        ..Question::new(open.id.clone(), dialog.kind, dialog.subject().join("\n"))
    };
    let timeout = deadline.limit(time_left(open.waiting_since, CALL_DELAY));
    if let Some(request) = wait_for_request(session, dialog, timeout) {
        // The screen wraps a long label, and draws the rest of it like a description.
        question.choices.iter_mut().zip(request.labels).for_each(|(choice, label)| *choice = label);
        question.descriptions = request.descriptions;
        question.tool = Some(request.tool);
        if !request.text.is_empty() {
            question.text = request.text;
        }
    }
    Ok(Some(question))
}

fn wait_for_request(session: &Session, dialog: &Dialog, timeout: Duration) -> Option<Request> {
    let has_call = matches!(dialog.kind, DialogKind::Permission | DialogKind::Question | DialogKind::Plan);
    if !has_call || dialog.is_review() {
        return None;
    }
    let start = Instant::now();
    loop {
        match Request::shown_in(dialog, &requests(session)) {
            None if start.elapsed() < timeout => thread::sleep(RETRY_INTERVAL),
            request => return request,
        }
    }
}

/// For a dialog that no screen shows.
fn from_transcript(session: &Session, id: String) -> Option<Question> {
    let tool = Progress::read(session).and_then(|progress| progress.asking_tool);
    let mut requests = requests(session).into_iter();
    let request = requests.find(|request| tool.as_ref().is_none_or(|tool| *tool == request.tool))?;
    Some(Question {
        tool: Some(request.tool),
        choices: request.labels,
        ..Question::new(id, request.kind, request.text)
    })
}

pub(super) fn requests(session: &Session) -> Vec<Request> {
    open_requests(&history::moved_to(&session.transcript).unwrap_or_else(|| session.transcript.clone()))
}

/// How much is left of a span that began at this time on the wall clock.
pub(super) fn time_left(since: u64, span: Duration) -> Duration {
    span.saturating_sub(Duration::from_millis(system::now().saturating_sub(since)))
}
