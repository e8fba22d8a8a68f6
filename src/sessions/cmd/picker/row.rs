//! One conversation, and the orders in which to list them.

use std::cmp::Reverse;
use std::path::Path;

use nucleo_matcher::Utf32String;
use serde::Deserialize;

use super::project::Project;
use crate::agent::claude::history::Summary;
use crate::sessions::core::session::Session;
pub use crate::sessions::core::session::State;
use crate::text::one_line;

#[derive(Default)]
pub struct Row {
    pub id: String,
    pub stored: Option<Summary>,
    pub live: Option<Session>,
    /// How many messages there were, and at what size of the transcript.
    pub counted: Option<(usize, u64)>,
    /// Another row stands for its conversation, so it shows only while it has a process of its own.
    pub is_extra: bool,
    pub is_archived: bool,
    pub is_in_project: bool,
    /// The title and the folder's name are safe to draw.
    pub title: String,
    pub folder: String,
    /// Those two with a space between them.
    pub searched: Utf32String,
    /// Taken when the row first shows or the user sorts, so that no later change moves it.
    pub rank: Option<Rank>,
}

impl Row {
    /// Call it after a change to `stored` or `live`.
    pub fn describe(&mut self, project: &Project) {
        self.is_in_project = self.cwd().is_some_and(|cwd| project.holds(cwd));
        let stored = self.stored.as_ref().map(|stored| &stored.title).filter(|title| !title.is_empty());
        let title = stored.or(self.live.as_ref().map(|live| &live.title));
        self.title = tidy(title.map_or("", String::as_str));
        self.folder = tidy(&self.cwd().and_then(Path::file_name).unwrap_or_default().to_string_lossy());
        self.searched = format!("{} {}", self.title, self.folder).into();
    }

    /// A running session is worth going to even before its first prompt.
    pub fn is_listed(&self) -> bool {
        self.live.is_some() || !self.is_extra && self.stored.as_ref().is_some_and(|stored| stored.has_prompt)
    }

    /// A running session may need the user, so the archive never hides it.
    pub fn is_put_away(&self) -> bool {
        self.is_archived && self.live.is_none()
    }

    pub fn state(&self) -> State {
        self.live.as_ref().map_or(State::Closed, |live| live.state)
    }

    pub fn cwd(&self) -> Option<&Path> {
        self.live.as_ref().map(|live| &*live.cwd).or_else(|| self.stored.as_ref()?.cwd.as_deref())
    }

    /// When it last did something, in Unix seconds.
    pub fn active(&self) -> i64 {
        let written = self.stored.as_ref().map(|stored| stored.modified);
        written.max(self.live.as_ref().map(|live| (live.since / 1000) as i64)).unwrap_or(0)
    }

    pub fn messages(&self) -> Option<usize> {
        self.counted.map(|(messages, _)| messages).or(self.stored.is_none().then_some(0))
    }
}

fn tidy(text: &str) -> String {
    one_line(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Sort {
    #[default]
    #[value(alias = "status")]
    State,
    Title,
    #[value(alias = "folder")]
    Project,
    Messages,
    Age,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Order {
    pub by: Sort,
    pub is_reversed: bool,
}

/// Only the part that is sorted by is filled in. Among equals the newest comes first.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    state: Option<State>,
    text: Option<String>,
    messages: Reverse<Option<usize>>,
    active: Reverse<i64>,
}

impl Sort {
    pub fn next(self) -> Self {
        match self {
            Self::State => Self::Title,
            Self::Title => Self::Project,
            Self::Project => Self::Messages,
            Self::Messages => Self::Age,
            Self::Age => Self::State,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::State => "state",
            Self::Title => "title",
            Self::Project => "project",
            Self::Messages => "messages",
            Self::Age => "age",
        }
    }

    pub fn rank(self, row: &Row) -> Rank {
        let by_age = Rank { active: Reverse(row.active()), ..Rank::default() };
        match self {
            Self::State => Rank { state: Some(row.state()), ..by_age },
            Self::Title => Rank { text: Some(row.title.to_lowercase()), ..by_age },
            Self::Project => Rank { text: Some(row.folder.to_lowercase()), ..by_age },
            Self::Messages => Rank { messages: Reverse(row.messages()), ..by_age },
            Self::Age => by_age,
        }
    }
}
