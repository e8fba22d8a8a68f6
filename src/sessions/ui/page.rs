//! What a view that follows files has to provide.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use ratatui::text::Line;

use super::parts::{Shown, ViewPart};
use super::{lines, theme};

pub trait Monitor {
    type Part: ViewPart;

    /// The least time between refreshes, so that a burst of changes costs only one.
    const REFRESH_GAP: Duration = Duration::from_millis(50);

    /// Reads what has changed.
    fn refresh(&mut self) -> Result<()>;

    /// The files and folders whose changes call for a refresh. They need not exist.
    fn watched(&self) -> Vec<PathBuf>;

    fn page(&self, shown: &Shown<Self::Part>, width: usize) -> Page;

    fn json(&self, shown: &Shown<Self::Part>) -> serde_json::Value;

    /// How soon the page goes out of date with no file changing, as it does when it shows a running clock.
    fn redraw_after(&self) -> Option<Duration> {
        None
    }

    /// Asked before such a redraw: whether something has happened that no file shows, such as a process dying.
    fn needs_refresh(&self) -> bool {
        false
    }
}

/// A header that stays in place, over a body that scrolls.
#[derive(Default)]
pub struct Page {
    pub(super) header: Vec<Line<'static>>,
    pub(super) body: Vec<Line<'static>>,
    pub(super) is_stream: bool,
}

impl Page {
    pub fn new(header: Vec<Line<'static>>, body: Vec<Line<'static>>) -> Page {
        Page { header, body, is_stream: false }
    }

    /// A page whose body is kept scrolled to its end.
    pub fn stream(header: Vec<Line<'static>>, body: Vec<Line<'static>>) -> Page {
        Page { header, body, is_stream: true }
    }

    /// Says why there is nothing to show yet.
    pub fn waiting(title: &str, explanation: &str, width: usize) -> Page {
        Page::new(lines::wrap(title, theme::STRONG, width), lines::wrap(explanation, theme::PLAIN, width))
    }
}
