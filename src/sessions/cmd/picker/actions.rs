//! What the picker does to sessions on the user's behalf.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::model::{EndRequest, Update};
use super::notice::Notice;
use crate::sessions::core::drive::{self, Answer, Outcome};
use crate::sessions::core::session::{Session, State};
use crate::sessions::core::{accounts, archive, end, servers, show, start};
use crate::text::fit;

/// A session that is not ready for a prompt within this time has started other work.
const SEND_TIMEOUT: Duration = Duration::from_secs(15);

/// Goes to a live session, or resumes a closed one in its own account. It may take over the terminal.
pub fn open(session: &Session) -> Result<u8> {
    if session.state != State::Closed {
        return show::show(session);
    }
    let isolated = servers::is_isolated().then_some("--isolated");
    accounts::switch_to_owner(
        &session.transcript,
        ["new", "--resume", &session.id].into_iter().chain(isolated),
    )?;
    start::open(&session.cwd, Some(&session.id))
}

/// Starts a session and shows it. It may take over the terminal.
pub fn start(folder: &Path) -> Result<u8> {
    start::open(folder, None)
}

pub fn end(EndRequest { session, then_archive }: &EndRequest) -> Update {
    // It is archived first, because ending the last session of a server also closes a popup that shows the picker.
    let archived = if *then_archive { archive::set(&session.id, true) } else { Ok(()) };
    match archived.and_then(|()| end::end(session)) {
        Ok(()) if *then_archive => info("Ended and archived. ^V shows the archive".into()),
        Ok(()) => info("Ended. Its conversation is kept".into()),
        Err(error) => Update::failure(&error),
    }
}

pub fn answer(session: Box<Session>, dialog: &str, answer: Answer) -> Update {
    let name = quoted(&session);
    let Err(error) = drive::answer(&session, Some(dialog), &answer) else {
        return info(format!("Answered {name}"));
    };
    let why = format!("{name} was not answered: {error:#}");
    match answer {
        Answer::Text(text) => Update::NotSent { session, text, why },
        _ => Update::Notice(Notice::failure(why).about(&session)),
    }
}

pub fn send(session: Box<Session>, text: String) -> Update {
    let name = quoted(&session);
    let report = drive::send(&session, &text, Some(SEND_TIMEOUT));
    let why = match report.outcome {
        Outcome::Accepted => return info(format!("Sent to {name}")),
        outcome if report.sent => {
            return Update::Notice(Notice::failure(format!("Sent to {name}, but then: {outcome}")));
        }
        Outcome::NeedsYou(_) => "it has a dialog open".into(),
        outcome => outcome.to_string(),
    };
    Update::NotSent {
        session,
        text,
        why: format!("Nothing was sent to {name}, and your text is kept: {why}"),
    }
}

fn quoted(session: &Session) -> String {
    format!("“{}”", fit(session.label(), 30))
}

fn info(text: String) -> Update {
    Update::Notice(Notice::info(text))
}
