//! What keys and news do. Whatever reaches outside the picker is returned as an [`Effect`].

use std::collections::BTreeSet;
use std::path::PathBuf;

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use tui_input::backend::crossterm::to_input_request;
use tui_input::{Input, InputRequest};

use super::catalog::Count;
use super::library::Changes;
use super::list::{Filter, List};
use super::preview::{Content, Source};
use super::row::{Order, Row};
use crate::sessions::core::session::Session;
use crate::text::{fit, one_line};

const LONGEST_QUERY: usize = 200;

pub enum News {
    Stored(Changes),
    Live(Vec<Session>),
    Archived(BTreeSet<String>),
    Counts(Vec<Count>),
    Preview(Source, Content),
    Notice(Notice),
}

#[derive(Debug)]
pub enum Effect {
    Leave(Destination),
    Kill(Box<Session>),
    Archive { id: String, is_archived: bool },
}

#[derive(Debug)]
pub enum Destination {
    Back,
    Live(Box<Session>),
    Closed { id: String, cwd: PathBuf },
    New(PathBuf),
}

#[derive(Debug, Default)]
pub enum Mode {
    #[default]
    Browsing,
    Help,
    /// It holds the session, so that no change to the list can turn the answer on another.
    ConfirmingKill(Box<Session>),
}

#[derive(Debug, PartialEq)]
pub enum Notice {
    Remark(String),
    Failure(String),
}

pub struct Model {
    pub list: List,
    pub query: Input,
    pub mode: Mode,
    pub notice: Option<Notice>,
    pub shows_preview: bool,
    pub preview: Option<(Source, Content)>,
    /// Lines back from the preview's end.
    pub preview_scroll: usize,
    /// How many rows fit on the screen.
    pub page: usize,
    is_read: bool,
    /// Enter came before the search had seen every conversation.
    opens_when_read: bool,
}

impl Model {
    pub fn new(list: List, shows_preview: bool) -> Self {
        Self {
            list,
            query: Input::default(),
            mode: Mode::Browsing,
            notice: None,
            shows_preview,
            preview: None,
            preview_scroll: 0,
            page: 1,
            is_read: false,
            opens_when_read: false,
        }
    }

    pub fn is_reading(&self) -> bool {
        !self.is_read
    }

    pub fn wanted_preview(&self) -> Option<Source> {
        self.list.selected().filter(|_| self.shows_preview).map(Source::of)
    }

    pub fn learn(&mut self, news: News) -> Option<Effect> {
        match news {
            News::Stored(Changes { changed, removed, is_last }) => {
                self.list.set_stored(changed, &removed);
                self.is_read |= is_last;
            }
            News::Live(sessions) => self.list.set_live(sessions),
            News::Archived(ids) => self.list.set_archived(ids),
            News::Counts(counts) => self.list.set_counts(counts),
            News::Preview(source, content) => {
                if self.preview.as_ref().is_none_or(|(old, _)| old.id != source.id) {
                    self.preview_scroll = 0;
                }
                self.preview = Some((source, content));
            }
            News::Notice(notice) => self.notice = Some(notice),
        }
        self.settle();
        if self.opens_when_read { self.open() } else { None }
    }

    pub fn paste(&mut self, text: &str) {
        if matches!(self.mode, Mode::Browsing) {
            let text = one_line(text.trim());
            self.edit(text.chars().take(LONGEST_QUERY).map(InputRequest::InsertChar));
        }
    }

    pub fn press(&mut self, key: KeyEvent) -> Option<Effect> {
        (self.notice, self.opens_when_read) = (None, false);
        match std::mem::take(&mut self.mode) {
            Mode::Browsing => self.browse(key),
            Mode::Help => None,
            Mode::ConfirmingKill(live) => {
                let is_yes = matches!(key.code, KeyCode::Char('y' | 'Y'))
                    && !key.modifiers.contains(KeyModifiers::CONTROL);
                self.notice = is_yes.then(|| Notice::Remark("Ending it…".into()));
                is_yes.then_some(Effect::Kill(live))
            }
        }
    }

    fn browse(&mut self, key: KeyEvent) -> Option<Effect> {
        use KeyCode::*;
        const CONTROL: KeyModifiers = KeyModifiers::CONTROL;
        let (filter, order, page) = (self.list.filter(), self.list.order(), self.page as isize);
        let is_blank = self.query.value().is_empty();
        match (key.modifiers, key.code) {
            (_, Enter) => return self.open(),
            (CONTROL, Char('o')) => return Some(Effect::Leave(Destination::New(self.folder_for_new()))),
            (CONTROL, Char('r')) => return self.archive_or_restore(),
            (CONTROL, Char('x')) => self.ask_to_kill(),
            (_, Esc) if !is_blank => self.edit([InputRequest::DeleteLine]),
            (_, Esc) if filter.archive => self.set_filter(Filter { archive: false, ..filter }),
            (_, Esc) | (CONTROL, Char('c' | 'g')) => return Some(Effect::Leave(Destination::Back)),

            (KeyModifiers::SHIFT, Up) => self.preview_scroll += 3,
            (KeyModifiers::SHIFT, Down) => self.preview_scroll = self.preview_scroll.saturating_sub(3),
            (_, Up) | (CONTROL, Char('p')) => self.list.move_by(-1),
            (_, Down) | (CONTROL, Char('n' | 'j')) => self.list.move_by(1),
            (_, PageUp) => self.list.move_by(-page),
            (_, PageDown) => self.list.move_by(page),
            (_, Home) if is_blank => self.list.move_by(isize::MIN),
            (_, End) if is_blank => self.list.move_by(isize::MAX),

            (_, Tab) => self.set_filter(Filter { all_projects: !filter.all_projects, ..filter }),
            (CONTROL, Char('t')) => self.set_filter(Filter { states: self.list.next_states(), ..filter }),
            (CONTROL, Char('v')) => self.set_filter(Filter { archive: !filter.archive, ..filter }),
            (CONTROL, Char('s')) => self.set_order(Order { by: order.by.next(), is_reversed: false }),
            (KeyModifiers::ALT, Char('s')) => {
                self.set_order(Order { is_reversed: !order.is_reversed, ..order })
            }
            (CONTROL, Char('l')) => self.shows_preview ^= true,
            (_, Char('?')) | (_, F(1)) => self.mode = Mode::Help,
            // The habit of starting a search with a slash does no harm.
            (_, Char('/')) if is_blank => {}
            _ => self.edit(line_edit(key)),
        }
        None
    }

    fn edit(&mut self, requests: impl IntoIterator<Item = InputRequest>) {
        let before = self.query.value().to_owned();
        for request in requests {
            let is_full = self.query.value().chars().count() >= LONGEST_QUERY;
            if !(is_full && matches!(request, InputRequest::InsertChar(_) | InputRequest::Yank)) {
                self.query.handle(request);
            }
        }
        if self.query.value() != before {
            self.list.set_search(self.query.value());
            self.settle();
        }
    }

    fn set_filter(&mut self, filter: Filter) {
        self.list.set_filter(filter);
        self.settle();
    }

    fn set_order(&mut self, order: Order) {
        self.list.set_order(order);
        self.settle();
    }

    /// Until all that decides the order is known, the cursor waits at the top for the best row.
    fn settle(&mut self) {
        if self.is_read && !self.list.is_held() && self.list.uncounted(0..0).is_empty() {
            self.list.hold();
        }
    }

    fn open(&mut self) -> Option<Effect> {
        self.opens_when_read = !self.is_read && self.list.is_searching() && !self.list.is_held();
        let row = self.list.selected().filter(|_| !self.opens_when_read)?;
        Some(Effect::Leave(match &row.live {
            Some(live) => Destination::Live(live.clone().into()),
            None => Destination::Closed {
                id: row.id.clone(),
                cwd: row.cwd().unwrap_or(&self.list.project().working_dir).into(),
            },
        }))
    }

    fn folder_for_new(&self) -> PathBuf {
        let selected = self.list.selected().filter(|_| self.list.filter().all_projects);
        selected.and_then(Row::cwd).unwrap_or(&self.list.project().working_dir).into()
    }

    fn ask_to_kill(&mut self) {
        match self.list.selected().map(|row| row.live.clone()) {
            Some(Some(live)) => self.mode = Mode::ConfirmingKill(live.into()),
            Some(None) => self.notice = Some(Notice::Remark("It is not running. ^R archives it".into())),
            None => {}
        }
    }

    fn archive_or_restore(&mut self) -> Option<Effect> {
        let row = self.list.selected()?;
        if row.live.is_some() {
            self.notice = Some(Notice::Remark("It is still running. ^X ends it first".into()));
            return None;
        }
        let title = fit(&row.title, 24);
        self.notice = Some(Notice::Remark(match row.is_archived {
            true => format!("Restored “{title}”"),
            false => format!("Archived “{title}”. ^V shows the archive"),
        }));
        Some(Effect::Archive { id: row.id.clone(), is_archived: !row.is_archived })
    }
}

/// The library's keys, and those of readline that it lacks or gives another meaning.
fn line_edit(key: KeyEvent) -> Option<InputRequest> {
    Some(match (key.modifiers, key.code) {
        (KeyModifiers::ALT, KeyCode::Char('b') | KeyCode::Left) => InputRequest::GoToPrevWord,
        (KeyModifiers::ALT, KeyCode::Char('f') | KeyCode::Right) => InputRequest::GoToNextWord,
        (KeyModifiers::ALT, KeyCode::Char('d')) => InputRequest::DeleteNextWord,
        (KeyModifiers::CONTROL, KeyCode::Char('d')) => InputRequest::DeleteNextChar,
        (KeyModifiers::CONTROL, KeyCode::Char('u')) => InputRequest::DeleteFromStart,
        _ => return to_input_request(&Event::Key(key)),
    })
}
