//! A look at the selected conversation: its pane, or the end of its transcript.

mod screen;
mod transcript;

use std::path::PathBuf;

use ratatui::text::Line;

use super::row::{Row, State};
use crate::agent::claude::history::{self, Event};
use crate::sessions::ui::{lines, theme};
use crate::tmux::{PaneId, Server};

const MESSAGES: usize = 40;

/// It differs whenever the preview should be read again at once.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub id: String,
    state: State,
    /// With the socket of its server.
    pane: Option<(PaneId, PathBuf)>,
    /// With its size.
    transcript: Option<(PathBuf, u64)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Screen(Vec<Line<'static>>),
    Messages(Vec<Event>),
    Unreadable(String),
}

impl Source {
    pub fn of(row: &Row) -> Self {
        let pane = row.live.as_ref().and_then(|live| live.pane.as_ref());
        Self {
            id: row.id.clone(),
            state: row.state(),
            pane: pane.map(|pane| (pane.id, pane.server.socket().into())),
            transcript: row.stored.as_ref().map(|stored| (stored.path.clone(), stored.size)),
        }
    }

    pub fn is_pane(&self) -> bool {
        self.pane.is_some()
    }

    pub fn read(&self) -> Content {
        let capture = |(pane, socket): &(PaneId, PathBuf)| Server::at(socket).styled_text_of(*pane).ok();
        if let Some(captured) = self.pane.as_ref().and_then(capture) {
            return Content::Screen(screen::parse(&captured));
        }
        match self.transcript.as_ref().map(|(path, _)| history::last_messages(path, MESSAGES)).transpose() {
            Ok(events) => {
                Content::Messages(events.into_iter().flatten().map(transcript::shortened).collect())
            }
            Err(error) => Content::Unreadable(format!("cannot read the transcript: {error}")),
        }
    }
}

impl Content {
    /// Its last lines: at least `wanted`, if it has that many.
    pub fn tail(&self, width: usize, wanted: usize) -> Vec<Line<'static>> {
        match self {
            Self::Screen(screen) => screen.clone(),
            Self::Messages(events) => transcript::tail(events, width, wanted),
            Self::Unreadable(why) => lines::wrap(why, theme::bad(), width),
        }
    }
}
