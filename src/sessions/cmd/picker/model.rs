//! The picker's state, and how updates from the worker threads change it.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use tui_input::Input;

use super::list::List;
use super::loader::Changes;
use super::notice::{Notice, NoticeKind};
use super::preview::{Content, Source};
use super::query::Relevance;
use super::reply::{Answering, Prompting};
use super::row::{MessageCount, SearchState};
use crate::agent::claude::history::Phrase;
use crate::sessions::core::drive::{Answer, Question};
use crate::sessions::core::session::Session;

/// How far one key scrolls the preview.
pub const SCROLL_LINES: isize = 3;

/// What a worker thread has found out.
pub enum Update {
    Stored(Changes),
    Live(Vec<Session>),
    Archived(BTreeSet<String>),
    Counts(Vec<(PathBuf, MessageCount)>),
    Searched(Arc<Phrase>, Vec<(PathBuf, SearchState)>),
    Preview(Source, Content),
    /// What a session asked while it was in this state.
    Asked(Box<Session>, Option<Question>),
    /// Text that did not reach a session, and why.
    NotSent {
        session: Box<Session>,
        text: String,
        why: String,
    },
    Notice(Notice),
    /// The outcome of an effect that was carried out in the background.
    Finished(Box<Update>),
}

/// What the user has asked for that reaches outside the picker.
#[derive(Debug)]
pub enum Effect {
    Quit,
    /// Go to a live session, or resume a closed one.
    Open(Box<Session>),
    /// Start a session in this folder.
    New(PathBuf),
    End(Box<EndRequest>),
    /// Answer the dialog that has this id.
    Answer {
        session: Box<Session>,
        dialog: String,
        answer: Answer,
    },
    Send {
        session: Box<Session>,
        text: String,
    },
    Archive {
        id: String,
        is_archived: bool,
    },
}

#[derive(Debug)]
pub struct EndRequest {
    pub session: Session,
    pub then_archive: bool,
}

/// A mode holds its own copy of the session, so that no change to the list can aim the next key at another.
#[derive(Debug, Default)]
pub enum Mode {
    #[default]
    Browsing,
    Help,
    ChoosingStates,
    ConfirmingEnd(Box<EndRequest>),
    Answering(Box<Answering>),
    Prompting(Box<Prompting>),
}

pub struct Model {
    pub list: List,
    pub working_dir: PathBuf,
    pub query: Input,
    pub mode: Mode,
    pub notice: Option<Notice>,
    /// Text that was typed for a session and not sent, by the session's id.
    pub drafts: HashMap<String, String>,
    pub shows_preview: bool,
    pub preview: Option<(Source, Content)>,
    /// How many lines the user has scrolled the preview: up if negative, down if positive.
    pub preview_scroll: isize,
    /// How many rows fit on the screen.
    pub page: usize,
    /// Enter was pressed before the search had seen every conversation.
    pub is_enter_pending: bool,
    has_read_all: bool,
}

impl Mode {
    /// The answer or prompt that is being typed.
    pub fn text(&self) -> Option<&Input> {
        match self {
            Self::Answering(answering) => answering.text.as_ref(),
            Self::Prompting(prompting) => Some(&prompting.text),
            _ => None,
        }
    }
}

impl Update {
    pub fn is_failure(&self) -> bool {
        matches!(self, Self::NotSent { .. } | Self::Notice(Notice { kind: NoticeKind::Failure, .. }))
    }

    pub fn failure(error: &anyhow::Error) -> Self {
        Self::Notice(Notice::failure(format!("{error:#}")))
    }
}

impl Model {
    pub fn new(list: List, working_dir: PathBuf, shows_preview: bool) -> Self {
        Self {
            list,
            working_dir,
            query: Input::default(),
            mode: Mode::Browsing,
            notice: None,
            drafts: HashMap::new(),
            shows_preview,
            preview: None,
            preview_scroll: 0,
            page: 1,
            is_enter_pending: false,
            has_read_all: false,
        }
    }

    /// Whether more rows may still come from reading or searching transcripts.
    pub fn is_loading(&self) -> bool {
        !self.has_read_all || self.list.is_searching()
    }

    pub fn wanted_preview(&self) -> Option<Source> {
        if !self.shows_preview {
            return None;
        }
        let phrase = self.list.match_at(self.list.cursor()).and(self.list.query().phrase());
        Some(Source::of(self.list.selected()?, phrase.cloned()))
    }

    pub fn apply(&mut self, update: Update) -> Option<Effect> {
        match update {
            Update::Stored(Changes { changed, removed, is_complete }) => {
                self.list.set_stored(changed, &removed);
                self.has_read_all |= is_complete;
            }
            Update::Live(sessions) => self.list.set_live(sessions),
            Update::Archived(ids) => self.list.set_archived(ids),
            Update::Counts(counts) => self.list.set_counts(counts),
            Update::Searched(phrase, results) => self.list.finish_searches(&phrase, results),
            Update::Preview(source, content) => {
                if self.preview.as_ref().is_none_or(|(old, _)| !old.is_same_view(&source)) {
                    self.preview_scroll = 0;
                }
                // A dialog can give way to the next with no sign but a change on the screen.
                self.list.reread_question(self.list.cursor());
                self.preview = Some((source, content));
            }
            Update::Asked(session, question) => self.list.set_question(&session, question),
            Update::NotSent { session, text, why } => {
                self.keep_draft(&session, text);
                self.notify(Notice::failure(why).about(&session));
            }
            Update::Notice(notice) => self.notify(notice),
            Update::Finished(outcome) => return self.apply(*outcome),
        }
        self.follow_best_row();
        if self.is_enter_pending { self.open() } else { None }
    }

    pub fn notify(&mut self, notice: Notice) {
        if self.notice.as_ref().is_none_or(|old| notice.replaces(old)) {
            self.notice = Some(notice);
        }
    }

    pub fn keep_draft(&mut self, session: &Session, text: String) {
        self.drafts.insert(session.id.clone(), text);
    }

    /// The cursor waits at the top until the best row is known, and from then on stays with that row.
    pub fn follow_best_row(&mut self) {
        if !self.list.is_following() && self.is_best_row_known() && self.list.uncounted(0..0).is_empty() {
            self.list.follow_selected();
        }
    }

    /// Opens the selected row. If the search may still put a better one under the cursor, it does so once that is done.
    pub fn open(&mut self) -> Option<Effect> {
        self.is_enter_pending =
            !self.list.query().is_empty() && !self.list.is_following() && !self.is_best_row_known();
        if self.is_enter_pending {
            return None;
        }
        let row = self.list.selected()?;
        let cwd = row.cwd().unwrap_or(&self.working_dir).into();
        Some(Effect::Open(Session { cwd, ..row.session.clone() }.into()))
    }

    fn is_best_row_known(&self) -> bool {
        let is_unbeatable = self.list.relevance(0).is_some_and(Relevance::needs_no_search)
            && !self.list.row(0).is_finished_run();
        self.has_read_all && (is_unbeatable || !self.list.is_searching())
    }
}
