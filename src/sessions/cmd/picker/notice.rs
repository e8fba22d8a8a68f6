//! Messages at the bottom of the screen, and how long each stays.

use std::time::{Duration, Instant};

use crate::sessions::core::session::Session;

/// Long enough to read a line.
const READING_TIME: Duration = Duration::from_secs(4);

#[derive(Debug)]
pub struct Notice {
    pub kind: NoticeKind,
    pub text: String,
    since: Instant,
    /// The id of the session that it is about.
    session: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoticeKind {
    /// It stays until the next key, or until the work that it tells of is done.
    Progress,
    /// It goes at the next key, or by itself.
    Info,
    /// It goes at the first key after there has been time to read it.
    Failure,
}

impl Notice {
    pub fn progress(text: impl Into<String>) -> Self {
        Self::new(NoticeKind::Progress, text.into())
    }

    pub fn info(text: impl Into<String>) -> Self {
        Self::new(NoticeKind::Info, text.into())
    }

    pub fn failure(text: impl Into<String>) -> Self {
        Self::new(NoticeKind::Failure, text.into())
    }

    fn new(kind: NoticeKind, text: String) -> Self {
        Self { kind, text, since: Instant::now(), session: None }
    }

    pub fn about(self, session: &Session) -> Self {
        Self { session: Some(session.id.clone()), ..self }
    }

    /// A failure that the user may not have seen gives way only to another, or to a new try at the same session.
    pub fn replaces(&self, old: &Self) -> bool {
        let is_retry = self.session.is_some() && self.session == old.session;
        self.kind == NoticeKind::Failure || is_retry || !old.is_unread_failure()
    }

    /// Whether it is a failure that the user may not have seen yet.
    pub fn is_unread_failure(&self) -> bool {
        self.kind == NoticeKind::Failure && self.since.elapsed() < READING_TIME
    }

    /// How much longer it stays, if it goes by itself.
    pub fn time_left(&self) -> Option<Duration> {
        (self.kind == NoticeKind::Info).then(|| READING_TIME.saturating_sub(self.since.elapsed()))
    }
}
