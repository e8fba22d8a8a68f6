//! Shows a [`Monitor`]: as JSON, as plain text, or on a screen that follows its files.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Layout};
use ratatui::text::{Line, Span, Text};

use super::screen::{Event, Screen, is_ctrl_c, is_interactive};
use super::{lines, output, theme};
use crate::text::one_line;

const PIPED_WIDTH: usize = 120;

pub trait Monitor {
    /// The least time between refreshes, so that a burst of changes costs one.
    const REFRESH_GAP: Duration = Duration::from_millis(50);

    /// Reads what has changed.
    fn refresh(&mut self) -> Result<()>;

    /// The files and folders whose changes call for a refresh. They need not exist.
    fn watched(&self) -> Vec<PathBuf>;

    fn page(&self, width: usize) -> Page;

    fn json(&self) -> serde_json::Value;

    /// How soon the page goes out of date with no file changing, as a running clock does.
    fn redraw_after(&self) -> Option<Duration> {
        None
    }

    fn toggles(&self) -> Vec<Toggle> {
        Vec::new()
    }

    fn toggle(&mut self, _key: char) {}
}

/// A key that shows or hides something.
pub struct Toggle {
    pub key: char,
    pub name: String,
    pub is_on: bool,
}

/// A header that stays put, over a body that scrolls.
#[derive(Default)]
pub struct Page {
    header: Vec<Line<'static>>,
    body: Vec<Line<'static>>,
    is_stream: bool,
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

#[derive(Clone, Copy)]
pub enum Mode {
    Json,
    Text,
    Live,
}

impl Mode {
    /// With no terminal to draw on, a live view is printed once.
    pub fn new(json: bool, once: bool) -> Mode {
        match (json, once || !is_interactive()) {
            (true, _) => Mode::Json,
            (false, true) => Mode::Text,
            (false, false) => Mode::Live,
        }
    }
}

pub fn show(monitor: &mut impl Monitor, mode: Mode) -> Result<u8> {
    monitor.refresh()?;
    match mode {
        Mode::Live => return follow(monitor),
        Mode::Json => output::print_json(&monitor.json())?,
        Mode::Text => {
            let page = monitor.page(output::columns(&io::stdout()).unwrap_or(PIPED_WIDTH));
            let plain = |line: &Line| one_line(&line.to_string()).trim_end().to_owned() + "\n";
            let text: String = page.header.iter().chain(&page.body).map(plain).collect();
            io::stdout().write_all(text.as_bytes())?;
        }
    }
    Ok(0)
}

fn follow<M: Monitor>(monitor: &mut M) -> Result<u8> {
    let mut screen = Screen::<()>::open()?;
    let mut view = View::default();
    let (mut is_stale, mut next_refresh) = (false, Instant::now());
    screen.watch(monitor.watched());
    loop {
        screen.draw(|frame| view.draw(frame, monitor))?;
        let until_refresh = is_stale.then(|| next_refresh.saturating_duration_since(Instant::now()));
        let events = screen.wait([until_refresh, monitor.redraw_after()].into_iter().flatten().min())?;
        view.is_outdated |= events.is_empty();
        for event in events {
            match event {
                Event::Key(key) if is_ctrl_c(key) || key.code == KeyCode::Char('q') => return Ok(0),
                Event::Key(key) => view.press(key, monitor),
                Event::Files(_) => is_stale = true,
                _ => {}
            }
        }
        if is_stale && Instant::now() >= next_refresh {
            view.error = monitor.refresh().err().map(|error| format!("{error:#}"));
            screen.watch(monitor.watched());
            (is_stale, next_refresh, view.is_outdated) = (false, Instant::now() + M::REFRESH_GAP, true);
        }
    }
}

#[derive(Default)]
struct View {
    page: Page,
    /// What `page` was laid out for.
    width: Option<usize>,
    is_outdated: bool,
    /// Lines scrolled from the resting place: the top, or the end of a stream.
    scrolled: usize,
    rows: usize,
    shows_help: bool,
    error: Option<String>,
}

impl View {
    fn is_paused(&self) -> bool {
        self.page.is_stream && self.scrolled > 0
    }

    fn press(&mut self, key: KeyEvent, monitor: &mut impl Monitor) {
        let page = self.rows.max(2) as isize - 1;
        let down = match key.code {
            KeyCode::Down | KeyCode::Char('j') => 1,
            KeyCode::Up | KeyCode::Char('k') => -1,
            KeyCode::PageDown | KeyCode::Char(' ') => page,
            KeyCode::PageUp => -page,
            KeyCode::End | KeyCode::Char('G') => isize::MAX,
            KeyCode::Home | KeyCode::Char('g') => -isize::MAX,
            other => {
                match other {
                    KeyCode::Char('?') => self.shows_help ^= true,
                    KeyCode::Esc => self.shows_help = false,
                    KeyCode::Char(letter) if key.modifiers.is_empty() => monitor.toggle(letter),
                    _ => return,
                }
                (self.width, self.scrolled) = (None, 0);
                return;
            }
        };
        let scrolled = self.scrolled.saturating_add_signed(if self.page.is_stream { -down } else { down });
        self.scrolled = scrolled.min(self.page.body.len().saturating_sub(self.rows));
    }

    fn lay_out(&mut self, width: usize, monitor: &impl Monitor) {
        let is_same_shape = self.width.replace(width) == Some(width);
        if is_same_shape && !self.is_outdated {
            return;
        }
        let page = if self.shows_help { help(monitor) } else { monitor.page(width) };
        // What is being read stays still, and catches up when it is scrolled back to the end.
        self.is_outdated = is_same_shape && self.is_paused();
        if self.is_outdated {
            self.page.header = page.header;
        } else {
            self.page = page;
        }
    }

    fn draw(&mut self, frame: &mut Frame, monitor: &impl Monitor) {
        let area = frame.area();
        self.lay_out(area.width.into(), monitor);
        let Page { header, body, is_stream } = &self.page;
        // In a low pane the header leaves room for the body, and the footer goes.
        let footer_rows = u16::from(area.height > 8 || self.error.is_some());
        let free = usize::from(area.height.saturating_sub(footer_rows));
        let header_rows = header.len().min(free - body.len().min(free / 2));
        let heights =
            [Constraint::Length(header_rows as u16), Constraint::Fill(1), Constraint::Length(footer_rows)];
        let [header_area, body_area, footer_area] = Layout::vertical(heights).areas(area);

        self.rows = body_area.height.into();
        let hidden = body.len().saturating_sub(self.rows);
        self.scrolled = self.scrolled.min(hidden);
        let top = if *is_stream { hidden - self.scrolled } else { self.scrolled };
        frame.render_widget(safe(&header[..header_rows]), header_area);
        frame.render_widget(safe(&body[top..body.len().min(top + self.rows)]), body_area);

        let place = match hidden - top {
            0 => String::new(),
            _ if *is_stream => " · paused, G follows".into(),
            below => format!(" · {below} more below"),
        };
        let footer = match &self.error {
            Some(error) => Line::styled(one_line(error), theme::bad()),
            None => Line::styled(format!("q quit · ? keys{place}"), theme::FAINT),
        };
        frame.render_widget(footer, footer_area);
    }
}

/// Whatever a monitor forgot to clean cannot reach the terminal.
fn safe(lines: &[Line]) -> Text<'static> {
    let clean = |line: &Line| {
        let spans = line.iter().map(|span| Span::styled(one_line(&span.content), span.style));
        spans.collect::<Line>().style(line.style)
    };
    lines.iter().map(clean).collect()
}

fn help(monitor: &impl Monitor) -> Page {
    let toggle =
        |Toggle { key, name, is_on }| Line::raw(format!("{key}  [{}] {name}", if is_on { 'x' } else { ' ' }));
    let moves = ["j k ↑ ↓ PgUp PgDn  scroll", "g G  top, end", "?  close this help"].map(Line::raw);
    let body = monitor.toggles().into_iter().map(toggle).chain(moves).collect();
    Page::new(vec![Line::styled("Keys", theme::STRONG)], body)
}
