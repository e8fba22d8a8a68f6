//! A session in the list, with what the picker has found out about it.

use std::path::Path;

use nucleo_matcher::Utf32String;

use crate::agent::claude::history::{Match, Summary};
use crate::sessions::core::drive::Question;
use crate::sessions::core::session::{Kind, Session, State};
use crate::text::one_line;

#[derive(Default)]
pub struct Row {
    /// The live session, or else a closed one made from `stored`.
    pub session: Session,
    pub stored: Option<Summary>,
    pub count: Option<MessageCount>,
    pub search: SearchState,
    /// What it asks, once that has been read.
    pub question: Option<Question>,
    /// Nothing has happened since `question` was asked for that could have changed it.
    pub is_question_current: bool,
    /// Two processes had its conversation open. The other's row stays, so this one shows only while it is live.
    pub is_duplicate: bool,
    pub is_archived: bool,
    pub is_in_project: bool,
    /// This and the next two are safe to draw.
    pub name: String,
    pub project: String,
    pub branch: String,
    /// What the fuzzy search covers: those three and the folder's name, with a space between each.
    pub searched: Utf32String,
    pub searched_lowercase: String,
}

#[derive(Clone, Copy)]
pub struct MessageCount {
    pub messages: usize,
    /// The size of the transcript when they were counted.
    pub size: u64,
}

/// How far the search for the query in the row's transcript has come.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum SearchState {
    #[default]
    NotStarted,
    Running,
    /// The query was not said while the transcript had this size.
    NoMatch {
        size: u64,
    },
    Found(Match),
}

impl Row {
    /// Works out what is drawn and searched. Call it after a change to `session` or `stored`.
    pub fn refresh(&mut self) {
        match (&self.stored, self.is_live()) {
            (Some(stored), false) => self.session = Session::closed(stored.clone()),
            // The transcript's title changes with no sign in the list of live sessions. A loop has its own.
            (Some(stored), true) if !stored.title.is_empty() && self.session.kind != Kind::Ralph => {
                self.session.title.clone_from(&stored.title)
            }
            _ => {}
        }
        self.name = tidy(&self.session.name_and_title());
        self.branch = tidy(self.session.branch.as_deref().unwrap_or_default());
    }

    /// Call it after [`Row::refresh`], with the name of the project that holds the session's folder.
    pub fn set_project(&mut self, project: &str, is_current: bool) {
        self.project = tidy(project);
        self.is_in_project = is_current;
        let folder = tidy(&self.session.cwd.file_name().unwrap_or_default().to_string_lossy());
        let mut searched = format!("{} {} {}", self.name, self.project, self.branch);
        if folder != self.project {
            searched = format!("{searched} {folder}");
        }
        self.searched_lowercase = searched.to_lowercase();
        self.searched = searched.into();
    }

    pub fn is_live(&self) -> bool {
        self.session.state != State::Closed
    }

    pub fn is_blocked(&self) -> bool {
        self.session.state.is_blocked()
    }

    /// A live session is worth going to even before its first prompt, unless `--isolated` leaves it out.
    pub fn is_listed(&self) -> bool {
        if self.is_live() {
            return self.session.is_in_scope();
        }
        !self.is_duplicate && self.stored.as_ref().is_some_and(|stored| stored.has_prompt)
    }

    /// A live session may need the user, so the archive never hides it.
    pub fn is_in_archive(&self) -> bool {
        self.is_archived && !self.is_live()
    }

    /// Whether it was a headless run, such as a round of a Ralph loop, and has ended.
    pub fn is_finished_run(&self) -> bool {
        !self.is_live() && self.session.kind == Kind::Headless
    }

    pub fn cwd(&self) -> Option<&Path> {
        let cwd = &self.session.cwd;
        (!cwd.as_os_str().is_empty()).then_some(cwd)
    }

    /// When it last wrote or changed its state, in Unix seconds.
    pub fn last_active(&self) -> i64 {
        let written = self.stored.as_ref().map_or(0, |stored| stored.modified);
        written.max((self.session.since / 1000) as i64)
    }

    /// When the conversation began, in Unix seconds.
    pub fn created(&self) -> i64 {
        self.stored.as_ref().map_or_else(|| self.last_active(), |stored| stored.created)
    }

    /// `None` until they have been counted.
    pub fn messages(&self) -> Option<usize> {
        if self.stored.is_none() { Some(0) } else { self.count.map(|count| count.messages) }
    }

    pub fn found(&self) -> Option<&Match> {
        match &self.search {
            SearchState::Found(found) => Some(found),
            _ => None,
        }
    }
}

/// On one line, with single spaces.
fn tidy(text: &str) -> String {
    one_line(text).split_whitespace().collect::<Vec<_>>().join(" ")
}
