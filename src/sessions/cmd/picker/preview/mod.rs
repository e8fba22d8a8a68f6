//! A look at the selected conversation: its pane, the end of its transcript, or the place where a search matched.

mod transcript;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ratatui::text::Line;

use super::row::Row;
use crate::agent::claude::history::{self, ConversationEvent, Phrase};
use crate::agent::claude::screen::{BoxContent, InputBox};
use crate::ansi;
use crate::sessions::core::folders;
use crate::sessions::core::session::State;
use crate::sessions::ui::{lines, theme};
use crate::tmux::{PaneId, Server};

const MESSAGES: usize = 40;

/// What to preview. It differs from the one before whenever the preview must be read again.
#[derive(Clone, PartialEq)]
pub struct Source {
    id: String,
    state: State,
    cwd: PathBuf,
    /// With the socket of its server.
    pane: Option<(PaneId, PathBuf)>,
    /// With its size.
    transcript: Option<(PathBuf, u64)>,
    /// Show the transcript from where this was said.
    phrase: Option<Arc<Phrase>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Screen(Vec<Line<'static>>),
    LastMessages(Vec<ConversationEvent>),
    MessagesFromMatch(Vec<ConversationEvent>),
    Unreadable(String),
}

impl Source {
    pub fn of(row: &Row, phrase: Option<Arc<Phrase>>) -> Self {
        let pane = if phrase.is_none() { row.session.pane.as_ref() } else { None };
        Self {
            id: row.session.id.clone(),
            state: row.session.state,
            cwd: row.session.cwd.clone(),
            pane: pane.map(|pane| (pane.id, pane.server.socket().into())),
            transcript: row.stored.as_ref().map(|stored| (stored.path.clone(), stored.size)),
            phrase,
        }
    }

    /// Whether the other shows the same place, so that the user's scrolling still applies.
    pub fn is_same_view(&self, other: &Self) -> bool {
        self.id == other.id && self.phrase == other.phrase
    }

    pub fn pane(&self) -> Option<(PaneId, &Path)> {
        self.pane.as_ref().map(|(pane, socket)| (*pane, socket.as_path()))
    }

    /// The path of the pane's terminal device.
    pub fn terminal(&self) -> Option<String> {
        let (pane, socket) = self.pane()?;
        Some(Server::at(socket).pane(pane).ok()?.tty)
    }

    pub fn read(&self) -> Content {
        if let Some(captured) =
            self.pane().and_then(|(pane, socket)| Server::at(socket).styled_text_of(pane).ok())
        {
            return Content::Screen(screen_lines(&captured));
        }
        let Some((path, _)) = &self.transcript else { return Content::LastMessages(Vec::new()) };
        let content = match &self.phrase {
            Some(phrase) => phrase.messages_from_match(path, MESSAGES).map(|events| {
                Content::MessagesFromMatch(events.into_iter().map(transcript::keep_start).collect())
            }),
            None => history::last_messages(path, MESSAGES).map(|events| {
                let checkout = folders::checkout(&self.cwd);
                Content::LastMessages(
                    events.into_iter().map(|it| transcript::keep_end(it, checkout)).collect(),
                )
            }),
        };
        content.unwrap_or_else(|error| Content::Unreadable(format!("cannot read the transcript: {error}")))
    }
}

impl Content {
    /// The lines that fill `height`, `scroll` lines from where the view starts. It brings `scroll` within bounds.
    pub fn window(
        &self,
        source: &Source,
        width: usize,
        height: usize,
        scroll: &mut isize,
    ) -> Vec<Line<'static>> {
        let wanted = height + scroll.unsigned_abs();
        match self {
            Self::Screen(screen) => lines_from_end(screen.clone(), height, scroll),
            Self::LastMessages(events) => {
                lines_from_end(transcript::tail(events, width, wanted), height, scroll)
            }
            Self::MessagesFromMatch(events) => lines_from_start(
                transcript::head(events, source.phrase.as_deref(), width, wanted),
                height,
                scroll,
            ),
            Self::Unreadable(why) => lines::wrap(why, theme::bad(), width),
        }
    }
}

pub fn lines_from_start(lines: Vec<Line<'static>>, height: usize, scroll: &mut isize) -> Vec<Line<'static>> {
    *scroll = (*scroll).clamp(0, lines.len().saturating_sub(height) as isize);
    lines.into_iter().skip(scroll.unsigned_abs()).take(height).collect()
}

fn lines_from_end(lines: Vec<Line<'static>>, height: usize, scroll: &mut isize) -> Vec<Line<'static>> {
    let hidden = lines.len().saturating_sub(height);
    *scroll = (*scroll).clamp(-(hidden as isize), 0);
    lines.into_iter().skip(hidden - scroll.unsigned_abs()).take(height).collect()
}

/// An empty prompt box is left out and gaps shrink to one line, so that a small preview has room for the answer.
fn screen_lines(captured: &str) -> Vec<Line<'static>> {
    let mut lines = ansi::styled_lines(captured);
    if let Some(empty) = InputBox::find(captured).filter(|found| found.content == BoxContent::Empty) {
        lines.truncate(empty.top);
    }
    let is_blank = |line: &Line| line.spans.iter().all(|span| span.content.trim().is_empty());
    lines.dedup_by(|a, b| is_blank(a) && is_blank(b));
    lines.pop_if(|line| is_blank(line));
    if !theme::is_coloured() {
        for span in lines.iter_mut().flat_map(|line| &mut line.spans) {
            span.style.fg = None;
            span.style.bg = None;
        }
    }
    lines
}
